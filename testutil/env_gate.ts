import { missingEnvReason } from "../lib/base/host_env.ts";

/**
 * The name and `ignore` flag for a `Deno.test` that needs running state, as in
 * `Deno.test(requiresEnv("running rig", { RIG: "start a rig and set this" }), fn)`.
 * While a variable is unset or empty the test is ignored, and its name says why.
 */
export function requiresEnv(name: string, hints: Readonly<Record<string, string>>): { name: string; ignore: boolean } {
  const reason = missingEnvReason(hints);
  return { name: reason ? `${name} (${reason})` : name, ignore: reason !== undefined };
}
