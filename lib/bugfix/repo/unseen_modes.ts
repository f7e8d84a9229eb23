// With core.fileMode=false, git commits no change to whether a file may be run. The tests must not see one either.
import { join } from "node:path";
import { attempt } from "../../base/files.ts";
import type { Workspace } from "./workspace.ts";

const [PLAIN, RUNNABLE] = ["100644", "100755"];

/**
 * Takes back the executable bits that changed between two snapshots and that a commit would lack. The files must be
 * those of `to`. Returns the paths whose change of mode git does not see.
 */
export async function undoUnseenModes(workspace: Workspace, from: string, to: string): Promise<string[]> {
  const { git, store } = workspace;

  // The records alternate between `:OLD_MODE NEW_MODE HASH HASH LETTER` and a path.
  const records = await store.list("diff-tree", "-r", "--no-renames", from, to);
  const changed = records.flatMap((path, index) => {
    if (index % 2 === 0) return [];

    const [was, now] = records[index - 1].slice(1).split(" ");
    return (now === RUNNABLE && was !== RUNNABLE) || (now === PLAIN && was === RUNNABLE) ? { path, now } : [];
  });
  if (changed.length === 0 || await git.ask(["config", "--bool", "core.fileMode"]) !== "false") return [];

  for (const { path, now } of changed) {
    const isRunnable = (await git.run(["ls-files", "--stage", "--", path])).startsWith(RUNNABLE);
    if (isRunnable === (now === RUNNABLE)) continue;

    const file = join(git.top, path);
    const mode = Deno.statSync(file).mode! & 0o7777;
    // A file system without modes may refuse, and there they make no difference to the tests.
    attempt(() => Deno.chmodSync(file, isRunnable ? mode | 0o100 : mode & ~0o111));
  }

  const paths = changed.map(({ path }) => path);
  workspace.restoreLayout(paths);
  await workspace.look();
  return paths;
}
