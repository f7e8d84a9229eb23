import { copyFixture } from "../isolation/fixture.ts";
import type { CommandJob } from "../model/job.ts";
import type { Content } from "../process/capture.ts";
import type { RunningJob } from "./running_job.ts";

const MOST_KEPT_BYTES = 1024 * 1024;

function endOf(content: Content): string {
  return content.text(Math.max(0, content.size - MOST_KEPT_BYTES));
}

/** Runs a command that is no test. Any way of ending will do, since the caller judges it. */
export async function performCommand(running: RunningJob, { argv, cwd, stdin, fixture }: CommandJob): Promise<void> {
  if (fixture !== undefined) copyFixture(fixture, running.scratch);

  const takenOver = running.takeOver({ kind: "command", argv, cwd, stdin });
  if (takenOver) return await takenOver;

  const command = await running.launcher.run(argv, { cwd, stdin });
  if (running.isAborted) return;
  running.record.extras.command = { ...command.exit!, stdout: endOf(command.stdout), stderr: endOf(command.stderr) };
}
