// On the global object, because a test may import another copy of this module than the one that its lane runs.
const KEPT = Symbol.for("badguys.hostEnv");
const globals = globalThis as { [KEPT]?: Readonly<Record<string, string>> };

/** Remembers the operator's environment before a lane replaces its own with a test's. */
export function keepHostEnv(): void {
  globals[KEPT] = Deno.env.toObject();
}

/** The operator's environment, also from inside an isolated test. */
export function hostEnv(): Readonly<Record<string, string>> {
  return globals[KEPT] ?? Deno.env.toObject();
}

/** Why a test must be skipped for want of a host variable, if it must. Empty counts as unset. */
export function missingEnvReason(required: Readonly<Record<string, string>>): string | undefined {
  for (const [name, hint] of Object.entries(required)) {
    if (!hostEnv()[name]) return `${name} not set — ${hint}`;
  }
  return undefined;
}
