import { reasonOf } from "../base/errors.ts";
import { finishesWithin } from "../base/time.ts";
import { endProcesses, pidsOf } from "../process/family.ts";
import { endBackground } from "./background.ts";
import { cleanIssueArtifacts, deletePaths } from "./deletion.ts";
import { endLeaks } from "./leaks.ts";
import type { Stage } from "./stage.ts";

/** Deleting a large tree blocks the lane, and must not look like an endless loop. */
const DELETION_SECONDS = 60;

/** The longest that it can take to wait for processes and then end them. */
function endingSeconds({ host }: Stage): number {
  const { suite, safety } = host.setup.config;
  return safety.leakGraceSeconds + suite.killGraceSeconds + 5;
}

async function runCleanups(stage: Stage): Promise<void> {
  const { record, host, launcher } = stage;
  for (let cleanup; (cleanup = stage.cleanups.pop());) {
    const { origin, seconds, run } = cleanup;
    record.estate.step = origin;
    host.progress.limit(seconds);
    const earlier = new Set(launcher.running);
    try {
      if (await finishesWithin(seconds, (async () => await run())())) continue;
      const fix = "find out what it waits for, or raise suite.cleanup_timeout_seconds";
      stage.abort({ kind: "timeout", summary: `${origin} did not finish within ${seconds}s`, fix });
      host.progress.allow(endingSeconds(stage));
      await Promise.all(launcher.running.filter((command) => !earlier.has(command)).map((command) => command.end()));
    } catch (error) {
      record.addError(error, origin);
    }
  }
  record.estate.step = undefined;
}

async function closeSessions(stage: Stage): Promise<void> {
  await Promise.all(stage.closers.splice(0).map((close) => close().catch((error) => stage.record.addError(error))));
}

async function endLeftovers(stage: Stage): Promise<void> {
  const { host, job, record } = stage;
  const { suite, safety } = host.setup.config;
  if (host.family.members().length === 0) return;
  host.progress.allow(endingSeconds(stage));
  const problems = await endLeaks(host.family, {
    leakGraceSeconds: stage.isAborted ? 0 : safety.leakGraceSeconds,
    killGraceSeconds: suite.killGraceSeconds,
    expectedDaemons: [...safety.expectedDaemons, ...job.meta.expectedDaemons ?? []],
  });
  record.add(...problems);
}

/** Ends all processes in one round, so that an interrupted run is over within one grace period. */
export async function endEverything({ host }: Stage): Promise<void> {
  await endProcesses(() => pidsOf(host.family), host.setup.config.suite.killGraceSeconds);
}

/** The first half of teardown: cleanup functions and probes, then every process. */
export async function stopActivity(stage: Stage): Promise<void> {
  const { host } = stage;
  stage.phase = "ending";
  if (stage.isAborted) {
    host.progress.limit(endingSeconds(stage));
    const waiting = new Set(stage.background.values());
    await Promise.all(
      stage.launcher.running.filter((command) => !waiting.has(command)).map((command) => command.end()),
    );
  }
  stage.phase = "cleanup";
  await runCleanups(stage);
  if (stage.closers.length > 0 || stage.background.size > 0) {
    host.progress.allow(endingSeconds(stage));
    await Promise.all([closeSessions(stage), endBackground(stage)]);
  }
  await endLeftovers(stage);
}

/** The second half, once nothing can write any more: cleanup paths, the issue's artifacts and the test's folders. */
export function deleteFiles(stage: Stage): void {
  const { host, job, record } = stage;
  const { setup } = host;
  host.progress.allow(DELETION_SECONDS);
  const { cleanupPaths } = record.estate;
  if (cleanupPaths.length > 0 || setup.config.suite.issueId !== undefined) {
    const { territory } = stage;
    record.add(...deletePaths(cleanupPaths, territory, "list only files that the test itself makes in cleanup paths"));
    record.add(...cleanIssueArtifacts(setup, territory));
  }
  if (setup.keepScratch) return;
  try {
    host.folders.remove(job.folder);
  } catch (error) {
    record.add({ kind: "error", summary: `cannot remove ${job.folder}: ${reasonOf(error)}`, fix: "remove it by hand" });
  }
}
