import { join, resolve } from "node:path";
import { attempt, removeTree } from "../base/files.ts";
import { gitTopLevel } from "../config/repo_root.ts";
import { prepareStateDir } from "../config/state_dir.ts";
import type { Project } from "../config/types.ts";
import { refuseNesting } from "../pool/nesting.ts";
import { Supervisor } from "../pool/supervised.ts";
import { Lock } from "../suite/lock.ts";
import { ConfigurationError, refusingAs } from "./errors.ts";
import { Git } from "./git.ts";
import { reviewUnfinishedWork } from "./journal.ts";
import { loopDir, Records } from "./records.ts";
import { Workspace } from "./workspace.ts";

/** Who follows and stops the work. */
export interface Observer {
  signal?: AbortSignal;
  /** Hears a line of progress. */
  say(text: string): void;
}

/** What is needed to run a project's tests. */
export interface Bench extends Observer {
  project: Project;
  records: Records;
  tempDir: string;
  /** For outside test runners. */
  guarded: Supervisor;
  /** For the fixer, git's hooks and badguys itself: a timeout and a teardown, but no rules. */
  unguarded: Supervisor;
}

/** The same, with the loop's lock and the right to change the repository. */
export interface Session extends Bench {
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

async function openRepository(repoRoot: string): Promise<Git> {
  const top = gitTopLevel(repoRoot);
  const start = "run `git init` if need be, and commit the project";
  if (!top) throw new ConfigurationError(`${repoRoot} is not in a git repository`, start);
  const git = new Git(top);
  if (!(await git.head()).commit) throw new ConfigurationError("the repository has no commit yet", start);
  if (await git.isAmidOperation()) {
    throw new ConfigurationError("a merge, rebase, revert or cherry-pick is under way", "finish or abort it first");
  }
  return git;
}

/** Does some work with a bench, and clears that away. */
export async function withBench<T>(
  project: Project,
  observer: Observer,
  work: (bench: Bench) => Promise<T>,
): Promise<T> {
  return await refusingAs(ConfigurationError, async () => {
    refuseNesting();
    await using guarded = new Supervisor(project, true, observer.signal);
    await using unguarded = new Supervisor(project, false, observer.signal);
    const tempDir = Deno.realPathSync(Deno.makeTempDirSync({ prefix: "badguys-fix-" }));
    try {
      return await work({ ...observer, project, records: new Records(project.repoRoot), tempDir, guarded, unguarded });
    } finally {
      removeTree(tempDir);
    }
  });
}

/** Does some work under the loop's lock, unless a killed run has left something that the user must see first. */
export function withSession<T>(
  project: Project,
  observer: Observer,
  work: (session: Session) => Promise<T>,
): Promise<T> {
  return withBench(project, observer, async (bench) => {
    const git = await openRepository(project.repoRoot);
    using _lock = takeLock(project);
    const session = { ...bench, workspace: await Workspace.open(git, project.repoRoot, bench.tempDir) };
    await reviewUnfinishedWork(session);
    return await work(session);
  });
}
