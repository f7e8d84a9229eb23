// Runs the command that is being recorded as the suite would run its test: same lock, set-up, guards and teardown.
import { resolve } from "node:path";
import { isFolder } from "../../base/files.ts";
import { prepareStateDir } from "../../config/state_dir.ts";
import type { Project } from "../../config/types.ts";
import { withSetups } from "../../formats/setup/apply.ts";
import { loadSetups } from "../../formats/setup/files.ts";
import { findTestFiles } from "../../formats/test_files.ts";
import { variantsOf } from "../../formats/variants.ts";
import { ModuleLoader } from "../../pool/module_loader.ts";
import { refuseNesting } from "../../pool/nesting.ts";
import { LanePool } from "../../pool/pool.ts";
import { setupFor } from "../../pool/setup.ts";
import { noticeReporter } from "../../report/console.ts";
import type { TestResult } from "../../suite/events.ts";
import { Lock } from "../../suite/lock.ts";
import { prepareLogs } from "../../suite/log_folder.ts";
import { type Extensions, UnitRunner } from "../../suite/unit_runner.ts";

/** The test that is to be. */
interface PlannedTest {
  file: string;
  argv: readonly string[];
  /** Relative to its file. */
  fixture?: string;
}

const notNeeded = (): never => {
  throw new Error("a recording is neither compared nor swept");
};
const NO_EXTENSIONS: Extensions = { prepare: notNeeded, compare: notNeeded, sweep: notNeeded };

/** Runs the command once. A result that has passed holds the recording. */
export async function runOnce(
  { file, argv, fixture }: PlannedTest,
  project: Project,
  signal: AbortSignal,
): Promise<TestResult> {
  const { repoRoot, testsDir, config } = project;
  refuseNesting();
  prepareStateDir(repoRoot);
  using _lock = Lock.take(resolve(repoRoot, config.lock.path), config.lock);
  await using pool = new LanePool();
  pool.setup = setupFor(project);
  signal.addEventListener("abort", () => pool.interrupt());

  const loader = new ModuleLoader(pool, signal);
  const warn = (message: string): void => noticeReporter({ type: "notice", level: "warning", message });
  await loadSetups(isFolder(testsDir) ? findTestFiles(project).setups : [], [file], { project, loader, jobs: 1 }, warn);

  const [bare] = variantsOf(file, { workdir: "scratch", ...fixture && { fixture } }, project);
  const plan = { steps: [{ kind: "recording", argv } as const] };
  const unit = [withSetups({ ...bare, instantiate: () => ({ meta: bare.meta, plan }) }, project)];

  const logFolder = prepareLogs(project, pool.setup.runId).folder;
  const once = { repeat: 1, retry: { retries: 0, allowFlaky: false } };
  const services = { pool, loader, logFolder, signal, emit: noticeReporter, extensions: NO_EXTENSIONS, ...once };
  const [result] = await new UnitRunner(services, [unit]).run(unit);
  signal.throwIfAborted();
  return result;
}
