import type { Verbosity } from "./arguments.ts";

let verbosity: Verbosity = "normal";

/** Sets how much is printed from now on. */
export function setVerbosity(mode: Verbosity): void {
  verbosity = mode;
}

/** Prints to stdout. Unlike `console.log`, it throws when the text is lost. */
export function print(text: string): void {
  let bytes = new TextEncoder().encode(`${text}\n`);
  while (bytes.length > 0) bytes = bytes.subarray(Deno.stdout.writeSync(bytes));
}

/** The result, unless quiet. */
export function announce(text: string): void {
  if (verbosity !== "quiet") print(text);
}

/** A stage of the work, when verbose. */
export function narrate(text: string): void {
  if (verbosity === "verbose" || verbosity === "debug") console.error(text);
}

/** A command, when debugging. */
export function trace(argv: readonly string[]): void {
  if (verbosity === "debug") console.error(`+ ${argv.join(" ")}`);
}
