import { join, resolve } from "node:path";
import { attempt, removeTree } from "../../base/files.ts";
import { gitTopLevel } from "../../config/repo_root.ts";
import { prepareStateDir } from "../../config/state_dir.ts";
import type { Project } from "../../config/types.ts";
import { preloadPackage } from "../../deps/on_demand.ts";
import { refuseNesting } from "../../pool/nesting.ts";
import { Supervisor } from "../../pool/supervised.ts";
import { Lock } from "../../suite/lock.ts";
import { ConfigurationError, refusingAs } from "../model/errors.ts";
import { Repository } from "../repo/git.ts";
import { Workspace } from "../repo/workspace.ts";
import { hasUnfinishedWork, reviewUnfinishedWork } from "./journal.ts";
import { loopDir, Records } from "./records.ts";

/** How the caller follows the loop's progress, and stops it. */
export interface LoopObserver {
  signal?: AbortSignal;
  /** Hears a line of progress. */
  say(text: string): void;
}

/** What is needed to run a project's tests. */
export interface TestContext extends LoopObserver {
  project: Project;
  /** Says something once, however often it is found. */
  warn(text: string): void;
  records: Records;
  tempDir: string;
  /** For outside test runners. */
  guarded: Supervisor;
  /** For the fixer, git's hooks and badguys itself: a timeout and a teardown, but no rules. */
  unguarded: Supervisor;
}

/** What is needed to change the repository. It exists only while the loop's lock is held. */
export interface RepoContext extends TestContext {
  workspace: Workspace;
}

const UNLESS_ALIVE = { onConflict: "steal", ttlSeconds: 0 } as const;

function holderOf(lockPath: string): string | undefined {
  return attempt(() => Deno.readTextFileSync(lockPath))?.match(/^pid=(\d+)$/m)?.[1];
}

/** Takes the loop's lock. If its last holder was killed while tests ran, that one's suite lock is cleared as well. */
function takeLock({ repoRoot, config }: Project): Lock {
  prepareStateDir(repoRoot);
  const [own, suite] = [join(loopDir(repoRoot), "lock"), resolve(repoRoot, config.lock.path)];
  const dead = holderOf(own);
  const lock = Lock.take(own, UNLESS_ALIVE);
  if (dead !== undefined && dead === holderOf(suite)) attempt(() => Lock.take(suite, UNLESS_ALIVE)[Symbol.dispose]());
  return lock;
}

async function openRepository(repoRoot: string): Promise<Repository> {
  const top = gitTopLevel(repoRoot);
  const start = "run `git init` if need be, and commit the project";
  if (!top) throw new ConfigurationError(`${repoRoot} is not in a git repository`, start);

  const git = await Repository.open(top);
  if (!(await git.head()).commit) throw new ConfigurationError("the repository has no commit yet", start);
  if (git.isAmidOperation()) {
    throw new ConfigurationError("a merge, rebase, revert or cherry-pick is under way", "finish or abort it first");
  }

  return git;
}

/** Does some work with a test context, then ends its processes and removes its temporary folder. */
export async function withTestContext<T>(
  project: Project,
  observer: LoopObserver,
  work: (context: TestContext) => Promise<T>,
): Promise<T> {
  return await refusingAs(ConfigurationError, async () => {
    refuseNesting();
    await preloadPackage("picomatch");
    await using guarded = new Supervisor(project, true, observer.signal);
    await using unguarded = new Supervisor(project, false, observer.signal);
    const tempDir = Deno.realPathSync(Deno.makeTempDirSync({ prefix: "badguys-fix-" }));

    const records = new Records(project.repoRoot);
    const warnings = new Set<string>();
    const warn = (text: string): void => {
      if (!warnings.has(text)) observer.say(`warning: ${text}`);
      warnings.add(text);
    };

    try {
      return await work({ ...observer, project, warn, records, tempDir, guarded, unguarded });
    } finally {
      removeTree(tempDir);
    }
  });
}

/** Does some work under the loop's lock, unless a killed run has left something that the user must see first. */
export function withRepoContext<T>(
  project: Project,
  observer: LoopObserver,
  work: (context: RepoContext) => Promise<T>,
): Promise<T> {
  return withTestContext(project, observer, async (testContext) => {
    const git = await openRepository(project.repoRoot);
    using _lock = takeLock(project);
    const workspace = await Workspace.open(git, project.repoRoot, testContext.tempDir);
    const context = { ...testContext, workspace };

    try {
      await reviewUnfinishedWork(context);
      return await work(context);
    } finally {
      if (!hasUnfinishedWork(project.repoRoot)) workspace.discardSnapshots();
    }
  });
}
