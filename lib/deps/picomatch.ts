import picomatch from "npm:picomatch@4.0.7/posix.js";

/** Compiles a glob. The package ships no types. */
export const makeRe: (glob: string, options: Record<string, boolean | string>) => RegExp = picomatch.makeRe;
