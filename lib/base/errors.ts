import { needsAllPermissions } from "./deno_internals.ts";

/** Something the user can mend. It is printed as a cause and a fix, never with a stack trace. */
export class Refusal extends Error {
  override name = "Refusal";
  constructor(message: string, readonly fix: string) {
    super(message);
  }
}

/** A wrong command line: exit code 2. */
export class UsageError extends Refusal {
  override name = "UsageError";
}

/** The message of anything that can be thrown. */
export function messageOf(error: unknown): string {
  if (error instanceof Error) return error.message;
  return typeof error === "string" ? error : Deno.inspect(error);
}

/** The operating system's reason alone, without the call and path that Deno appends. */
export function reasonOf(error: unknown): string {
  // Deno's own words advise --allow-all, which badguys never runs with.
  if (needsAllPermissions(error)) {
    return "Deno lets badguys open nothing under /proc, /sys or /dev";
  }
  return messageOf(error).replace(/^Failed to spawn '.*?': /, "").replace(/ \(os error \d+\).*$/s, "");
}

/** Several refusals as one, so that the user can mend them all before the next run. */
export function combineRefusals(heading: string, refusals: readonly Refusal[]): Refusal {
  if (refusals.length === 1) return refusals[0];
  const entries = refusals.map(({ message, fix }) => `- ${message.replaceAll("\n", "\n  ")}\n  fix: ${fix}`);
  return new Refusal(`${heading}\n${entries.join("\n")}`, "mend each of them, then run again");
}
