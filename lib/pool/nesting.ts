import { Refusal } from "../base/errors.ts";
import { TEST_VARIABLE } from "../isolation/environment.ts";
import { LANE_ROLES } from "../model/protocol.ts";
import { lineage } from "../process/ancestry.ts";

function isTestLane(argv: readonly string[]): boolean {
  const role = argv.at(-1);
  return (role === LANE_ROLES.test || role === LANE_ROLES.sweep) && /(?:^|\/)lane(?:\.[jt]s)?$/.test(argv.at(-2) ?? "");
}

/** Refuses if this process was started from inside a test. Its ancestors tell even after `env -i`. */
export function refuseNesting(): void {
  const test = Deno.env.get(TEST_VARIABLE);
  if (!test && !lineage(Deno.ppid).some(({ argv }) => isTestLane(argv))) return;
  throw new Refusal(
    `badguys was started from inside a test${test ? ` (${test})` : ""}, and runs cannot be nested: ` +
      "the outer run holds the lock, and a second set of guards cannot work below the first",
    "run the inner suite by itself, or from plain `deno test`",
  );
}
