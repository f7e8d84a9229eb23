import type { Problem } from "../base/problem.ts";
import { finishesWithin } from "../base/time.ts";
import { Containment } from "./containment.ts";
import type { Host } from "./host.ts";
import { problemFrom } from "./record.ts";
import { Stage } from "./stage.ts";
import { stopActivity } from "./teardown.ts";
import { importTogether, loadTest } from "./test_module.ts";
import type { TestMeta } from "./types.ts";

/** Test files to import, to learn what they declare. */
export interface LoadJob {
  files: readonly string[];
  folder: string;
  timeoutSeconds: number;
}

/** What one file declares, or why it cannot say. */
export type Declaration = { meta: TestMeta } | { error: Problem };

/** What came of importing some files. */
export interface LoadOutcome {
  declarations: Declaration[];
  /** What their top-level code did wrong. It cannot be told which file did, unless there was only one. */
  problems: Problem[];
}

async function declarationOf(file: string, stage: Stage): Promise<Declaration> {
  try {
    const { name: _name, run: _run, cases, ...meta } = await loadTest(file, stage.host.setup.repoRoot);
    // A case's variables need not be JSON, and only the lane needs them.
    return { meta: { ...meta, cases: cases && Object.fromEntries(Object.keys(cases).map((name) => [name, {}])) } };
  } catch (error) {
    return { error: stage.secrets.hideIn(problemFrom(error)) };
  }
}

/** Imports test files under the same guards and isolation as a test, since their top level is test code too. */
export async function loadDeclarations(host: Host, job: LoadJob): Promise<LoadOutcome & { isClean: boolean }> {
  using stage = new Stage(host, { name: "discovery", file: job.files[0], meta: {}, folder: job.folder });
  host.folders.create(job.folder);
  const containment = new Containment({
    env: stage.env,
    cwd: stage.workdir,
    onPrint: () => {},
    onStrayError: (error) => stage.record.add(problemFrom(error, "top-level code that nothing awaited")),
  });
  const loading = importTogether(job.files).then(() =>
    Promise.all(job.files.map((file) => declarationOf(file, stage)))
  );
  const inTime = await finishesWithin(job.timeoutSeconds, loading);
  if (!inTime) {
    const summary = `its top-level code did not finish within ${job.timeoutSeconds}s`;
    stage.abort({ kind: "timeout", summary, fix: "move that work into run()" });
  }
  await stopActivity(stage);
  const isIdle = await containment.release();
  await stopActivity(stage);
  stage.record.add(...host.journal.take());
  host.folders.remove(job.folder);
  const { problems } = stage.record.outcome();
  return { declarations: inTime ? await loading : [], problems, isClean: isIdle && problems.length === 0 };
}
