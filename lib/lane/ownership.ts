// What a job owns, for the fence.
import { relative, resolve } from "node:path";
import { attempt, entryAt, isWithin } from "../base/files.ts";
import { hostEnv } from "../base/host_env.ts";
import { actForTest } from "../fence/own_work.ts";
import { type Ownership, SHARED_TEMP_FOLDERS } from "../fence/settings.ts";
import { temporaryListIn } from "../fence/temporary.ts";
import { retireOldThreads } from "../fence/threads.ts";
import { mayBeCleanedUp } from "../isolation/deletion.ts";
import { gitFolders } from "../isolation/git_folders.ts";
import { fenceOf } from "../model/job.ts";
import { journalIn } from "../model/protocol.ts";
import { giveUpFfi } from "../process/symbols.ts";
import type { RunningJob } from "./running_job.ts";
import type { LaneServices } from "./services.ts";

// The same for every job of a lane.
let home: string | undefined;
let denoCache: string | undefined;
let hasFfi = true;

function real(path: string): string {
  return attempt(() => Deno.realPathSync(path)) ?? path;
}

/** Whether a path is a proper part of the repo's work tree, and the way to it leads through no symlink. */
function isInWorkTree(path: string, repoRoot: string): boolean {
  if (path === repoRoot || !isWithin(path, repoRoot)) return false;

  const parts = relative(repoRoot, path).split("/");
  const folders = parts.slice(0, -1).map((_, index) => resolve(repoRoot, ...parts.slice(0, index + 1)));
  return !parts.includes(".git") && !folders.some((folder) => attempt(() => entryAt(folder))?.isSymlink);
}

function pathsInRepo(running: RunningJob): string[] {
  const { lane, meta, workdir, record } = running;
  const { repoRoot, config } = lane.setup;
  if (meta.makesCommit) return [repoRoot, ...Object.values(gitFolders(repoRoot))];

  const patchesDir = resolve(repoRoot, config.suite.patchesDir);
  return [
    ...workdir === repoRoot && isInWorkTree(patchesDir, repoRoot) ? [patchesDir] : [],
    // Listing a path for cleanup gives no right to what cleanup would refuse to delete.
    ...record.teardown.cleanupPaths.filter((path) => mayBeCleanedUp(path, running.cleanupScope)),
  ];
}

function ownershipOf(running: RunningJob): Ownership {
  const { lane, job, workdir } = running;
  const { laneDir, setup, sharedEnv } = lane;

  return {
    ...fenceOf(job, setup),
    root: setup.repoRoot,
    home: home ??= real(hostEnv().HOME ?? "/"),
    // Stubs keep their records in the lane's folder.
    paths: [job.folder, laneDir, ...pathsInRepo(running)],
    except: [journalIn(laneDir), temporaryListIn(laneDir), `${laneDir}/gitconfig`, `${laneDir}/shims`],
    // This is the user's own, which every test shares.
    caches: [denoCache ??= real(sharedEnv.DENO_DIR)],
    createsBelow: workdir === setup.repoRoot ? [setup.repoRoot] : [],
    hooks: setup.hooksFolder === undefined ? [] : [setup.hooksFolder],
    createsIn: SHARED_TEMP_FOLDERS,
  };
}

/** Tells the fence, if the lane has one, what a job owns. Call it before the job starts anything. */
export function fenceIn(running: RunningJob): void {
  running.lane.fence?.post(ownershipOf(running), true);
}

/** Tells it again, once the job has more cleanup paths. */
export function widenFence(running: RunningJob): void {
  running.lane.fence?.post(ownershipOf(running), false);
}

/** Call it before test code runs. The lane loses FFI for good, and is inside the fence until `actForTest(false)`. */
export function fenceInTestCode({ fence, progress, setup }: LaneServices): void {
  if (hasFfi) giveUpFfi();
  hasFfi = false;
  if (fence) retireOldThreads((seconds) => progress.allow(seconds + setup.config.suite.timeoutSeconds));
  actForTest(true);
}
