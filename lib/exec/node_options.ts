// Deno obeys `--require` in NODE_OPTIONS. That code is the command's, and must not run in the process that guards it.

const VARIABLE = "NODE_OPTIONS";
const HIDDEN = "BADGUYS_NODE_OPTIONS";

function rename(from: string, to: string): void {
  const value = Deno.env.get(from);
  if (value === undefined) return;

  Deno.env.set(to, value);
  Deno.env.delete(from);
}

/** Keeps the variable from the Deno processes that this one starts. */
export function hideNodeOptions(): void {
  rename(VARIABLE, HIDDEN);
}

/** Puts it back, for the command to inherit. */
export function restoreNodeOptions(): void {
  rename(HIDDEN, VARIABLE);
}
