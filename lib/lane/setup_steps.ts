// Runs the lists of steps in set-up files.
import { displayPath } from "../base/files.ts";
import { TestFailure } from "../base/problem.ts";
import type { ParsedSetup, ParsedStep } from "../model/plan.ts";
import type { SetupList } from "../model/scene_types.ts";
import type { StepContext } from "../steps/context.ts";
import { runSteps } from "../steps/run.ts";
import type { TestCode } from "./code/test_code.ts";
import type { RunningJob } from "./running_job.ts";

/** The test as its `after` steps see it: they run, and are judged, also when it was cut short. */
function asIfNotAborted(running: RunningJob): StepContext {
  return new Proxy(running, {
    get(test, key): unknown {
      if (key === "isAborted") return false;
      const value = Reflect.get(test, key);
      return typeof value === "function" ? value.bind(test) : value;
    },
  });
}

function labelOf(running: RunningJob, { file }: ParsedSetup): string {
  return displayPath(file, running.settings.repoRoot);
}

/** The tests would find such a command gone, and a test of a failure might pass for that reason. */
function refuseLeftRunning({ background }: RunningJob): void {
  const [id] = background.keys();
  if (id === undefined) return;
  throw new TestFailure({
    kind: "error",
    summary: `"${id}" still runs in the background after the once steps, but no process carries over to the tests`,
    fix: `start it in before if the tests need it; otherwise end it in once, with stop = "${id}"`,
  });
}

/** Runs one list. `code` must be given if the file is TypeScript. */
export async function runSetupList(
  running: RunningJob,
  setup: ParsedSetup,
  list: SetupList,
  code: TestCode | undefined,
): Promise<void> {
  const label = labelOf(running, setup);
  running.record.beginStep(0, `${list} in ${label}`, undefined, list);
  const steps: readonly ParsedStep[] = setup.isCode ? await code!.setupSteps(setup.file, list) : setup[list] ?? [];
  // What its function attempted must not be charged to the first step.
  if (setup.isCode) running.collectViolations();

  await runSteps(list === "after" ? asIfNotAborted(running) : running, steps, list, label);
  // An error that was thrown must still find its step.
  if (running.isAborted) return;
  running.record.endSteps();
  if (list === "once" && running.record.problems.length === 0) refuseLeftRunning(running);
}

/** Has teardown run a file's `after` steps. Those of inner files come first. */
export function scheduleAfter(running: RunningJob, setup: ParsedSetup, code: TestCode | undefined): void {
  if (!setup.isCode && !setup.after?.length) return;
  running.cleanups.push({
    origin: `after in ${labelOf(running, setup)}`,
    seconds: running.lane.setup.config.suite.cleanupTimeoutSeconds,
    async run() {
      try {
        await runSetupList(running, setup, "after", code);
      } catch (error) {
        running.record.addError(error);
      }
      running.record.endSteps();
    },
  });
}
