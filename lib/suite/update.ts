import { Refusal } from "../base/errors.ts";
import type { Variant } from "../formats/variants.ts";
import type { Outcome } from "../model/job.ts";

/**
 * Writes what a transcript printed into its file, unless the test failed for another reason. Tells whether the file
 * changed. If it cannot be updated, that becomes a problem of the outcome.
 */
export function updateTranscript({ update }: Variant, { rewrites, problems }: Outcome): boolean {
  if (!update || !rewrites || problems.length > 0) return false;
  try {
    return update(rewrites);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    const [summary, ...rest] = error.message.split("\n");
    problems.push({ kind: "error", summary, details: rest.join("\n"), fix: error.fix });
    return false;
  }
}
