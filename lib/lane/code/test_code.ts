import type { TestJob } from "../../model/job.ts";
import type { ParsedPlan } from "../../model/plan.ts";
import { problemFrom } from "../../steps/thrown.ts";
import type { RunningJob } from "../running_job.ts";
import { Containment } from "./containment.ts";
import { createContext } from "./context.ts";
import { checkFunctionResult } from "./function_result.ts";
import { cleanupPathsIn, loadTest, planFrom } from "./test_module.ts";
import { UnsetFields } from "./unset.ts";

export { watchAgents } from "./context.ts";

/** The code of one TypeScript or JavaScript test. It has the lane's process until `containment` is released. */
export class TestCode {
  readonly containment: Containment;

  constructor(private readonly running: RunningJob, private readonly job: TestJob) {
    this.containment = new Containment({
      env: running.env,
      cwd: running.workdir,
      onPrint: (text) => running.print(text),
      onStrayError: (error) => running.abort(problemFrom(error, "test code that nothing awaited")),
    });
  }

  /** Calls the test's `run`, and checks the plan. If that is invalid, `salvage` still gets its cleanup paths. */
  async plan(salvage: (cleanupPaths: string[]) => void): Promise<ParsedPlan> {
    const { running, job } = this;
    const test = await loadTest(job.file, running.settings.repoRoot);

    const unset = new UnsetFields();
    const context = createContext(running, unset);
    // From the module, since only JSON could have come through the coordinator.
    if (job.caseName !== undefined) context.vars = { ...test.cases?.[job.caseName] };
    if (job.input) {
      const get = (): string => {
        running.record.extras.usedInput = true;
        return job.input!.path;
      };
      Object.defineProperty(context.vars, "input", { get, enumerable: true });
    }
    running.record.explain = (problem) => unset.explain(problem);
    running.callFunction = async (fn) => checkFunctionResult(await fn(context));

    const returned: unknown = await test.run(context);
    unset.check(returned);
    try {
      return planFrom(returned, job.file);
    } catch (error) {
      if (!running.isAborted) salvage(cleanupPathsIn(returned));
      throw error;
    }
  }
}
