import { reasonOf } from "../base/errors.ts";
import { displayPath } from "../base/files.ts";
import { finishesWithin } from "../base/time.ts";
import { removeTemporary } from "../fence/temporary.ts";
import { applyCleanupRules, deletePaths, removalFix } from "../isolation/deletion.ts";
import { removeTestFolders } from "../isolation/folders.ts";
import { endLeaks } from "../isolation/leaks.ts";
import { endProcesses, pidsOf } from "../process/family.ts";
import { endBackground } from "../steps/background.ts";
import type { RunningJob } from "./running_job.ts";

/** Deleting a large tree blocks the lane, and must not look like an endless loop. */
const DELETION_SECONDS = 60;

/** The longest that it can take to wait for processes and then end them. */
function endingSeconds({ lane }: RunningJob): number {
  const { suite, safety } = lane.setup.config;
  return safety.leakGraceSeconds + suite.killGraceSeconds + 5;
}

async function runCleanups(running: RunningJob): Promise<void> {
  const { record, lane, launcher } = running;
  for (let cleanup; (cleanup = running.cleanups.pop());) {
    const { origin, isTestCode, seconds, run } = cleanup;
    record.teardown.step = origin;
    record.teardown.isInCleanupFunction = isTestCode;
    lane.progress.limit(seconds);
    const earlier = new Set(launcher.running);
    try {
      if (await finishesWithin(seconds, (async () => await run())())) continue;
      const fix = "find out what it waits for, or raise suite.cleanup_timeout_seconds";
      running.abort({ kind: "timeout", summary: `${origin} did not finish within ${seconds}s`, fix });
      lane.progress.allow(endingSeconds(running));
      await Promise.all(launcher.running.filter((command) => !earlier.has(command)).map((command) => command.end()));
    } catch (error) {
      record.addError(error, origin);
    }
  }
  record.teardown.step = undefined;
  record.teardown.isInCleanupFunction = undefined;
}

async function closeSessions(running: RunningJob): Promise<void> {
  await Promise.all(running.closers.splice(0).map((close) => close().catch((error) => running.record.addError(error))));
}

async function endLeftovers(running: RunningJob): Promise<void> {
  const { lane, meta, record } = running;
  const { suite, safety } = lane.setup.config;
  if (lane.family.members().length === 0) return;
  lane.progress.allow(endingSeconds(running));
  const problems = await endLeaks(lane.family, {
    leakGraceSeconds: running.isAborted ? 0 : safety.leakGraceSeconds,
    killGraceSeconds: suite.killGraceSeconds,
    expectedDaemons: [...safety.expectedDaemons, ...meta.expectedDaemons ?? []],
  });
  record.add(...problems);
}

/** Ends all processes in one round, so that an interrupted run is over within one grace period. */
export async function endEverything({ lane }: RunningJob): Promise<void> {
  await endProcesses(() => pidsOf(lane.family), lane.setup.config.suite.killGraceSeconds);
}

/** The first half of teardown: cleanup functions and probes, then every process. */
export async function stopActivity(running: RunningJob): Promise<void> {
  const { lane } = running;
  running.phase = "ending";
  if (running.isAborted) {
    lane.progress.limit(endingSeconds(running));
    const waiting = new Set(running.background.values());
    await Promise.all(
      running.launcher.running.filter((command) => !waiting.has(command)).map((command) => command.end()),
    );
  }
  running.phase = "cleanup";
  await runCleanups(running);
  if (running.closers.length > 0 || running.background.size > 0) {
    lane.progress.allow(endingSeconds(running));
    await Promise.all([closeSessions(running), endBackground(running)]);
  }
  await endLeftovers(running);
}

/** Clears the part of the repo that all tests of a suite share, if there is one. */
export function runSharedCleanup(running: RunningJob): void {
  const { job, record } = running;
  if (job.kind === "test" && job.sharedCleanup) {
    const scope = running.cleanupScope;
    const onDeleted = (path: string): void =>
      record.note(`engine cleanup deleted ${displayPath(path, scope.repoRoot)}`);
    record.add(...applyCleanupRules(job.sharedCleanup, { ...scope, onDeleted }));
  }
}

/** The second half, once nothing can write any more: cleanup paths, the shared cleanup and the test's folders. */
export function deleteFiles(running: RunningJob): void {
  const { lane, job, record } = running;
  const { setup } = lane;
  lane.progress.allow(DELETION_SECONDS);

  const { cleanupPaths } = record.teardown;
  if (cleanupPaths.length > 0) {
    const fix = "list only files that the test itself makes in cleanup paths";
    record.add(...deletePaths(cleanupPaths, running.cleanupScope, fix));
  }
  runSharedCleanup(running);
  if (lane.fence) record.add(...removeTemporary(lane.laneDir));

  const keeps = job.kind === "test" ? job.keepsFolder : undefined;
  if (setup.keepScratch || keeps === "always" || (keeps && record.problems.length > 0)) return;
  try {
    removeTestFolders(job.folder);
  } catch (error) {
    record.add({ kind: "error", summary: `cannot remove ${job.folder}: ${reasonOf(error)}`, fix: removalFix(error) });
  }
}
