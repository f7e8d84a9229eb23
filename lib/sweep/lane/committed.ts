// When git deletes or replaces a file whose content is committed, as a checkout does, that content is not gone.
import { basename, dirname } from "node:path";
import { attempt } from "../../base/files.ts";
import { headReader } from "../../isolation/head.ts";
import { envWithoutGit } from "../../process/git.ts";
import { localViewpoint, type Policy } from "../../safety/policy.ts";
import { areaOf, pathOf } from "../areas.ts";
import { isOnPath, type Trace } from "../points.ts";
import type { WatchedState } from "./watched_state.ts";

/** A larger file is not read for this, and counts as not committed. */
const MOST_BYTES = 16 * 1024 * 1024;

/** The id that git would give a file's bytes. */
function blobId(path: string): string {
  const bytes = Deno.readFileSync(path);
  // Importing it would slow down the start of every lane.
  // deno-lint-ignore no-process-global
  const hash = process.getBuiltinModule("node:crypto").createHash("sha1");
  return hash.update(`blob ${bytes.length}\0`).update(bytes).digest("hex");
}

/** The paths that git changes in a run, and no other program does. */
function changedByGitAlone({ kinds }: Trace): Set<string> {
  const changes = kinds.filter(({ operation }) => isOnPath(operation) && operation !== "open" && operation !== "read");
  const { git = [], others = [] } = Object.groupBy(
    changes,
    ({ program }) => program === "git" ? "git" : "others",
  );
  return new Set(git.map(({ subject }) => subject)).difference(new Set(others.map(({ subject }) => subject)));
}

/** A work tree: the start of its files' names, its real path, and the commit that is checked out. */
interface Repo {
  prefix: string;
  root: string;
  commit: string;
}

function reposIn(before: WatchedState, runFolder: string, policy: Policy): Repo[] {
  return [...before].flatMap(([name, { type }]) => {
    // Nobody looks for lost data in the temporary folder.
    if (type !== "folder" || basename(name) !== ".git" || areaOf(name) === "$TMPDIR") return [];
    // There it takes git to read HEAD.
    if (before.has(`${name}/reftable`) && policy.rulesFor("git").length > 0) return [];
    const root = dirname(pathOf(name, runFolder));
    const commit = /^[\da-f]{40}\b/.exec(headReader(root)())?.[0];
    return commit === undefined ? [] : [{ prefix: name.slice(0, -".git".length), root, commit }];
  });
}

function isIn({ prefix }: Repo, name: string): boolean {
  return name.startsWith(prefix) && areaOf(name) === areaOf(prefix);
}

/** Each file of a commit, as its id and its name with a tab between. */
function entriesOf({ prefix, root, commit }: Repo, policy: Policy): string[] {
  const args = ["--git-dir=.git", "ls-tree", "-r", "-z", commit];
  const env = envWithoutGit();
  // The rules bind the lane too, and a blocked command would be charged to the clean run.
  if (policy.judgeCommand(["git", ...args], localViewpoint(root, env.PATH ?? ""))) return [];

  const ran = attempt(() => new Deno.Command("git", { args, cwd: root, env, clearEnv: true }).outputSync());
  const listing = new TextDecoder().decode(ran?.stdout);
  return listing.split("\0").map((line) => line.replace(/^\d+ blob (\w+\t)/, (_, id) => id + prefix));
}

/** Call it before a clean run. Afterwards the result names the files that were committed, and that git alone changed. */
export function watchCommitted(runFolder: string, before: WatchedState, policy: Policy): (trace: Trace) => string[] {
  const repos = reposIn(before, runFolder, policy);
  const ids = [...before]
    .filter(([name, { type, size }]) => type === "file" && size <= MOST_BYTES && !name.split("/").includes(".git"))
    .filter(([name]) => repos.some((repo) => isIn(repo, name)))
    .map(([name]) => ({ name, id: attempt(() => blobId(pathOf(name, runFolder))) }));

  return (trace) => {
    const changed = changedByGitAlone(trace);
    const files = ids.filter(({ name }) => changed.has(name));

    const used = repos.filter((repo) => files.some(({ name }) => isIn(repo, name)));
    const entries = new Set(used.flatMap((repo) => entriesOf(repo, policy)));
    return files.filter(({ name, id }) => entries.has(`${id}\t${name}`)).map(({ name }) => name);
  };
}
