import { Refusal } from "../base/errors.ts";
import { printable } from "../base/text.ts";
import { loadProject } from "../config/load.ts";
import { isAtLeast, type Project } from "../config/types.ts";
import { FENCE_MODES } from "../fence/settings.ts";
import { ModuleLoader } from "../pool/module_loader.ts";
import type { LanePool } from "../pool/pool.ts";
import { setupFor } from "../pool/setup.ts";
import { noticeReporter } from "../report/console.ts";
import { stdout } from "../report/output.ts";
import type { Invocation } from "../report/wording.ts";
import type { Reporter, RunSummary } from "../suite/events.ts";
import type { Priority } from "../suite/priority.ts";
import { type RunRequest, runSuite, selectTests } from "../suite/run.ts";
import { copySchemas, usesSchemas } from "./editor_schemas.ts";
import { oneOf } from "./flag_values.ts";
import type { CommandContext } from "./main.ts";
import { RunExtensions } from "./run_extensions.ts";
import type { RunArguments } from "./run_flags.ts";
import { readRunChoices, type RunChoices } from "./run_options.ts";
import { combinedReporter, withJunitWritten } from "./run_reporters.ts";

function projectFor({ cwd }: CommandContext, { flags }: RunArguments, options: RunChoices): Project {
  const project = loadProject({ cwd, configPath: flags.config });
  const { suite, filters } = project.config;
  Object.assign(suite, options.overrides);
  filters.include = [...filters.include, ...flags.include];
  filters.exclude = [...filters.exclude, ...flags.exclude];
  return project;
}

function requestFor(
  { signal }: CommandContext,
  { flags }: RunArguments,
  { narrowing, repeat, retry, prune }: RunChoices,
  project: Project,
  pool: LanePool,
  emit: Reporter,
): Omit<RunRequest, "extensions"> {
  const { suite } = project.config;
  const jobs = suite.jobs ?? navigator.hardwareConcurrency;
  pool.setup = {
    ...setupFor(project),
    updateSnapshots: flags.update,
    keepScratch: flags["keep-scratch"],
    fenceMode: oneOf("--fence", flags.fence, FENCE_MODES),
    trace: [suite.consoleVerbosity, suite.logVerbosity].some((verbosity) => isAtLeast(verbosity, "verbose")),
  };
  const note = (message: string): void => emit({ type: "notice", level: "note", message });
  pool.onNoKernelGuard = (reason) =>
    note(`the guards are in portable mode, with PATH shims in place of the kernel guard: ${reason}`);
  pool.onFenceWarning = (message) => emit({ type: "notice", level: "warning", message });
  signal.addEventListener("abort", () => pool.interrupt());
  if (narrowing.shuffleSeed !== undefined) {
    note(`shuffled; to get this order again: --shuffle --seed ${narrowing.shuffleSeed}`);
  }
  const loader = new ModuleLoader(pool, signal);
  return { project, pool, loader, narrowing, jobs, repeat, retry, prune, failFast: flags["fail-fast"], signal, emit };
}

function invocationOf(
  { cwd, command }: CommandContext,
  { flags }: RunArguments,
  options: RunChoices,
  project?: Project,
): Invocation {
  const kept = [
    ...flags.config === undefined ? [] : ["--config", flags.config],
    ...options.repeat > 1 ? ["--repeat", String(options.repeat)] : [],
    ...(["fence", "commit-limit", "runner-verbosity"] as const).flatMap((name) =>
      flags[name] ? [`--${name}`, flags[name]] : []
    ),
  ];
  return { cwd, repoRoot: project?.repoRoot ?? cwd, command: [...command, ...kept] };
}

/** How `--watch` steers one run. */
interface Steering {
  priority: Priority;
  /** Is given the project before anything runs. */
  onProject(project: Project): void;
  /** Stands between the run and its reporters. */
  intercept(emit: Reporter): Reporter;
}

/** The body of `badguys run`. `takePool` throws if no lanes may be started. */
export async function runTests(
  context: CommandContext,
  parsed: RunArguments,
  takePool: () => LanePool,
  steering?: Steering,
): Promise<number> {
  const options = readRunChoices(parsed, context.cwd);
  await using extensions = new RunExtensions(parsed.flags);
  if (parsed.flags["list-tests"]) {
    const pool = takePool();
    const request = requestFor(context, parsed, options, projectFor(context, parsed, options), pool, noticeReporter);
    const { guards, units } = await selectTests(extensions.attachTo(request));
    for (const { name } of [...guards, ...units].flat()) stdout.line(printable(name));
    return 0;
  }

  let ready: { pool: LanePool; project: Project } | undefined;
  let summary: RunSummary = { success: false, results: [] };
  try {
    ready = { pool: takePool(), project: projectFor(context, parsed, options) };
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    summary.error = error;
  }

  const invocation = invocationOf(context, parsed, options, ready?.project);
  const verbosities = ready?.project.config.suite ?? { consoleVerbosity: "quiet", logVerbosity: "quiet" };
  const reporter = combinedReporter(options.format, verbosities, invocation);
  const emit = steering?.intercept(reporter) ?? reporter;
  if (ready) {
    const { configPath, repoRoot } = ready.project;
    if (usesSchemas(configPath, repoRoot)) copySchemas(repoRoot);
    steering?.onProject(ready.project);
    const request = requestFor(context, parsed, options, ready.project, ready.pool, emit);
    summary = await runSuite(extensions.attachTo({ ...request, priority: steering?.priority }));
  }

  if (options.junit !== undefined) summary = withJunitWritten(options.junit, summary, invocation);
  emit({ type: "run_finished", summary });
  return summary.success ? 0 : 1;
}
