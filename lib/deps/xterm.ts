// By its path, since the package's `module` field names a file that it lacks, which stops the bundler.
// @ts-types="npm:@xterm/headless@6.0.0"
import xterm from "npm:@xterm/headless@6.0.0/lib-headless/xterm-headless.js";

/** A terminal emulator with no display. */
export const Emulator: typeof xterm.Terminal = xterm.Terminal;
