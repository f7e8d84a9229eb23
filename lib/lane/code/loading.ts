import { removeTree } from "../../base/files.ts";
import { finishesWithin } from "../../base/time.ts";
import { actForTest } from "../../fence/own_work.ts";
import { createTestFolders } from "../../isolation/folders.ts";
import type { Declaration, LoadJob, LoadOutcome } from "../../model/job.ts";
import { packPatterns } from "../../model/late_values.ts";
import { isSetupFile } from "../../model/scene_types.ts";
import { problemFrom } from "../../steps/thrown.ts";
import { fenceIn, fenceInTestCode } from "../ownership.ts";
import { RunningJob } from "../running_job.ts";
import type { LaneServices } from "../services.ts";
import { stopActivity } from "../teardown.ts";
import { Containment } from "./containment.ts";
import { declareSetup } from "./setup_module.ts";
import { importTogether, loadTest } from "./test_module.ts";

async function declarationOf(file: string, running: RunningJob): Promise<Declaration> {
  try {
    if (isSetupFile(file)) return await declareSetup(file, running.lane.setup.repoRoot);

    const { test, unused } = await loadTest(file, running.lane.setup.repoRoot);
    const { name: _name, run: _run, cases, ...meta } = test;
    // A case's variables need not be JSON, and only the lane needs them.
    return {
      meta: { ...packPatterns(meta), cases: cases && Object.fromEntries(Object.keys(cases).map((name) => [name, {}])) },
      unused,
    };
  } catch (error) {
    return { error: running.secrets.hideIn(problemFrom(error)) };
  }
}

/** Imports test files under the same guards and isolation as a test, since their top level is test code too. */
export async function loadDeclarations(lane: LaneServices, job: LoadJob): Promise<LoadOutcome & { isClean: boolean }> {
  using running = new RunningJob(lane, {
    kind: "test",
    name: "discovery",
    file: job.files[0],
    meta: {},
    folder: job.folder,
  });
  createTestFolders(job.folder);
  fenceIn(running);
  fenceInTestCode(lane);
  const containment = new Containment({
    env: running.env,
    cwd: running.workdir,
    files: job.files,
    onPrint: () => {},
    onStrayError: (error) => running.record.add(problemFrom(error, "top-level code that nothing awaited")),
  });
  const loading = importTogether(job.files).then(() =>
    Promise.all(job.files.map((file) => declarationOf(file, running)))
  );
  const inTime = await finishesWithin(job.timeoutSeconds, loading);
  if (!inTime) {
    const summary = `its top-level code did not finish within ${job.timeoutSeconds}s`;
    running.abort({ kind: "timeout", summary, fix: "move that work into run()" });
  }
  await stopActivity(running);
  const isIdle = await containment.release();
  await stopActivity(running);
  actForTest(false);
  running.collectViolations();
  removeTree(job.folder);
  const { problems } = running.record.outcome();
  return { declarations: inTime ? await loading : [], problems, isClean: isIdle && problems.length === 0 };
}
