// Deno looks for a newer release unless a variable is set. badguys's own processes have it; the command need not.

const VARIABLE = "DENO_NO_UPDATE_CHECK";
/** Tells it from a value of the user's. The launchers use the same. */
const OWN_VALUE = "set-by-badguys";

/** Keeps the Deno processes that this one starts from looking. */
export function suppressUpdateCheck(): void {
  if (!Deno.env.has(VARIABLE)) Deno.env.set(VARIABLE, OWN_VALUE);
}

/** Puts the variable back as the user had it, for the command to inherit. */
export function restoreUpdateCheck(): void {
  if (Deno.env.get(VARIABLE) === OWN_VALUE) Deno.env.delete(VARIABLE);
}
