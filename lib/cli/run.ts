import { LanePool } from "../lane/pool.ts";
import { refuseNesting } from "../lane/nesting.ts";
import { attempt } from "../base/files.ts";
import { parseCommandLine } from "./arguments.ts";
import type { CommandContext } from "./main.ts";
import { RUN_COMMAND } from "./run_flags.ts";

/** `badguys run`. It starts a lane before it loads the rest, so that the two take their time side by side. */
export async function main(context: CommandContext): Promise<number> {
  const parsed = parseCommandLine(RUN_COMMAND, context.args);
  // If this is refused it is refused again below, where that can be reported in the chosen format.
  await using warm = attempt(() => {
    refuseNesting();
    const pool = new LanePool();
    pool.warmUp(1);
    return pool;
  });
  const { runTests } = await import("./run_tests.ts");
  return await runTests(context, parsed, () => warm ?? (refuseNesting(), new LanePool()));
}
