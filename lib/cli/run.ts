import { refuseNesting } from "../pool/nesting.ts";
import { LanePool } from "../pool/pool.ts";
import { parseCommandLine } from "./arguments.ts";
import type { CommandContext } from "./main.ts";
import { RUN_COMMAND } from "./run_flags.ts";

/** `badguys run`. The rest loads only once the arguments have asked for more than help. */
export async function main(context: CommandContext): Promise<number> {
  const parsed = parseCommandLine(RUN_COMMAND, context.args);
  if (parsed.flags.watch) return await (await import("./watch/watch.ts")).watchTests(context, parsed);

  const { runTests } = await import("./run_tests.ts");
  await using pools = new AsyncDisposableStack();
  return await runTests(context, parsed, () => {
    refuseNesting();
    return pools.use(new LanePool());
  });
}
