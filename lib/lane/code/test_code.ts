import { isTable } from "../../base/data.ts";
import type { TestJob } from "../../model/job.ts";
import { capturesIn, markCaptures } from "../../model/late_values.ts";
import type { ParsedPlan, ParsedStep } from "../../model/plan.ts";
import type { SetupList } from "../../model/scene_types.ts";
import type { Context } from "../../model/types.ts";
import { problemFrom } from "../../steps/thrown.ts";
import type { RunningJob } from "../running_job.ts";
import { Containment } from "./containment.ts";
import { createContext } from "./context.ts";
import { checkFunctionResult } from "./function_result.ts";
import { importSetup, setupStepsFrom } from "./setup_module.ts";
import { cleanupPathsIn, loadTest, planFrom } from "./test_module.ts";
import { UnsetFields } from "./unset.ts";

export { watchAgents } from "./context.ts";

/** The code of one TypeScript or JavaScript test. It has the lane's process until `containment` is released. */
export class TestCode {
  readonly containment: Containment;
  readonly #unset = new UnsetFields();
  readonly #context: Context;

  constructor(private readonly running: RunningJob, private readonly job: TestJob) {
    this.containment = new Containment({
      env: running.env,
      cwd: running.workdir,
      files: [job.file, ...job.setups?.filter(({ isCode }) => isCode).map(({ file }) => file) ?? []],
      onPrint: (text) => running.print(text),
      onStrayError: (error) => running.abort(problemFrom(error, "test code that nothing awaited")),
    });

    this.#context = createContext(running, this.#unset);
    running.record.explain = (problem) => this.#unset.explain(problem);
    running.callFunction = async (fn) => checkFunctionResult(await fn(this.#context));
  }

  /** Steps, or a plan, with a mark for each `{{name}}` that is captured in it or before it. */
  #marked(returned: unknown): unknown {
    this.#unset.check(returned);
    const own = capturesIn([isTable(returned) ? returned.steps : returned]);
    return markCaptures(returned, [...Object.keys(this.running.values.captured), ...own]);
  }

  /** One list of steps from a TypeScript set-up file. */
  async setupSteps(file: string, list: SetupList): Promise<ParsedStep[]> {
    const written = (await importSetup(file, this.running.settings.repoRoot))?.[list] ?? [];
    await this.containment.watchHelpersOf(file);
    const steps = typeof written === "function" ? await written(this.#context) ?? [] : written;
    return setupStepsFrom(this.#marked(steps), file, list);
  }

  /** Calls the test's `run`, and checks the plan. If that is invalid, `salvage` still gets its cleanup paths. */
  async plan(salvage: (cleanupPaths: string[]) => void): Promise<ParsedPlan> {
    const { running, job } = this;
    const { test } = await loadTest(job.file, running.settings.repoRoot);
    await this.containment.watchHelpersOf(job.file);

    const context = this.#context;
    // From the module, since only JSON could have come through the coordinator.
    if (job.caseName !== undefined) context.vars = { ...test.cases?.[job.caseName] };
    if (job.input) {
      const get = (): string => {
        running.record.extras.usedInput = true;
        return job.input!.path;
      };
      Object.defineProperty(context.vars, "input", { get, enumerable: true });
    }

    this.containment.refuseInnerTests();
    const returned: unknown = await test.run(context);
    const marked = this.#marked(returned);
    try {
      return planFrom(marked, job.file, job.setups !== undefined);
    } catch (error) {
      if (!running.isAborted) salvage(cleanupPathsIn(returned));
      throw error;
    }
  }
}
