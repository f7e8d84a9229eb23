// A run that is refused before it needs a lane is checked in this process, at a fraction of the cost of the CLI.
// Each path to a refusal keeps one test through the real CLI.
import assert from "node:assert/strict";
import { parseCommandLine } from "../../lib/cli/arguments.ts";
import { RUN_COMMAND } from "../../lib/cli/run_flags.ts";
import { runTests } from "../../lib/cli/run_tests.ts";
import { LanePool } from "../../lib/pool/pool.ts";
import { describeRefusal } from "../../lib/report/wording.ts";
import type { Reporter } from "../../lib/suite/events.ts";
import { assertHas } from "./assertions.ts";
import type { TempProject } from "./project.ts";

class NoLanes extends LanePool {
  override warmUp(): void {}

  override use(): never {
    assert.fail("the run was not refused before it needed a lane");
  }
}

/** `badguys run` with these arguments exits with 1 and runs nothing. Its notices and its refusal say these things. */
export async function assertRefused(
  project: TempProject,
  args: string[],
  ...wanted: (string | RegExp)[]
): Promise<void> {
  const lines: string[] = [];
  const listen: Reporter = (event) => {
    if (event.type === "notice") lines.push(`${event.level}: ${event.message}`);
    if (event.type === "run_finished") lines.push(describeRefusal(event.summary.error ?? assert.fail("no refusal")));
  };

  await using pool = new NoLanes();
  const context = { cwd: project.root, command: ["badguys"], args, signal: new AbortController().signal };
  const steering = { onProject() {}, intercept: () => listen };
  const code = await runTests(context, parseCommandLine(RUN_COMMAND, args), () => pool, steering);

  assert.equal(code, 1, lines.join("\n"));
  assertHas(lines.join("\n"), ...wanted);
}
