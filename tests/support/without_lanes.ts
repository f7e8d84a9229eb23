// A run that only lists, or is refused, needs no lane unless it has TypeScript tests. So it can be checked in this
// process, at a fraction of the cost of the CLI. Listing and refusing each keep tests through the real CLI too.
import assert from "node:assert/strict";
import { parseCommandLine } from "../../lib/cli/arguments.ts";
import { RUN_COMMAND } from "../../lib/cli/run_flags.ts";
import { runTests } from "../../lib/cli/run_tests.ts";
import { LanePool } from "../../lib/pool/pool.ts";
import { stderr, stdout } from "../../lib/report/output.ts";
import { describeRefusal } from "../../lib/report/wording.ts";
import type { Reporter } from "../../lib/suite/events.ts";
import { assertHas } from "./assertions.ts";
import type { TempProject } from "./project.ts";

class NoLanes extends LanePool {
  override warmUp(): void {}

  override use(): never {
    assert.fail("this run needs a lane, so it must start the CLI");
  }
}

async function run(cwd: string, args: string[], listen?: Reporter): Promise<number> {
  await using pool = new NoLanes();
  const context = { cwd, command: ["badguys"], args, signal: new AbortController().signal };
  const steering = listen && { onProject() {}, intercept: () => listen };
  return await runTests(context, parseCommandLine(RUN_COMMAND, args), () => pool, steering);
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

  assert.equal(await run(project.root, args, listen), 1, lines.join("\n"));
  assertHas(lines.join("\n"), ...wanted);
}

/** The lines that `badguys run --list-tests` prints with these arguments, and its notices. It must exit with 0. */
export async function listTests(project: TempProject, args: string[] = []) {
  const [names, notices]: string[][] = [[], []];
  const lines = [stdout.line, stderr.line];
  [stdout.line, stderr.line] = [(text) => names.push(text), (text) => notices.push(text)];
  try {
    assert.equal(await run(project.root, ["--list-tests", ...args]), 0);
  } finally {
    [stdout.line, stderr.line] = lines;
  }
  return { names, notices: notices.join("\n") };
}
