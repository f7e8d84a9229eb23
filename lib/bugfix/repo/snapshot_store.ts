// A git tree is no exact copy of the files: clean filters and line-ending rules change bytes on the way in and out.
// So snapshots go through a git folder of their own, whose attributes turn every conversion off.
import { join } from "node:path";
import { removeTree } from "../../base/files.ts";
import { Git, type Repository } from "./git.ts";

/** `info/attributes` beats every `.gitattributes`. */
const NO_CONVERSION = "* -text -eol -crlf -filter -ident -working-tree-encoding\n";

/** The project's own config comes first, for its ignore rules and what it knows of the file system. */
function configFor({ commonDir }: Repository, commit: string): string {
  const isSha256 = commit.length === 64;

  return `[include]
path = ${JSON.stringify(join(commonDir, "config"))}
[core]
repositoryFormatVersion = ${isSha256 ? 1 : 0}
bare = false
autocrlf = false
fileMode = true
trustCtime = true
checkStat = default
ignoreStat = false
sparseCheckout = false
untrackedCache = false
[index]
sparse = false
${isSha256 ? "[extensions]\nobjectFormat = sha256\n" : ""}`;
}

/**
 * Sets up the store in `folder`, keeping the snapshots that a killed run left there. It borrows the repository's
 * objects, so it takes room only for files that differ from them.
 */
export async function openSnapshotStore(git: Repository, folder: string, indexFile: string): Promise<Git> {
  const { commit } = await git.head();
  for (const name of ["objects/info", "refs", "info"]) Deno.mkdirSync(join(folder, name), { recursive: true });

  Deno.writeTextFileSync(join(folder, "HEAD"), `${commit}\n`);
  Deno.writeTextFileSync(join(folder, "config"), configFor(git, commit));
  Deno.writeTextFileSync(join(folder, "info/attributes"), NO_CONVERSION);
  Deno.writeTextFileSync(join(folder, "objects/info/alternates"), `${join(git.commonDir, "objects")}\n`);
  removeTree(join(folder, "info/exclude"));
  Deno.symlinkSync(join(git.commonDir, "info/exclude"), join(folder, "info/exclude"));

  return new Git(git.top, { GIT_DIR: folder, GIT_WORK_TREE: git.top, GIT_INDEX_FILE: indexFile });
}

/** How the files differ from an index. Folders end in a slash. */
export interface FileStatus {
  modified: string[];
  submodules: string[];
  untracked: string[];
  ignored: string[];
}

/** Compares the files with the store's index. */
export async function statusOf(store: Git): Promise<FileStatus> {
  const flags = ["--porcelain=v2", "--no-renames", "-uall", "--ignored=matching", "--ignore-submodules=none"];
  const status: FileStatus = { modified: [], submodules: [], untracked: [], ignored: [] };

  for (const entry of await store.list("status", ...flags)) {
    // As in `1 .M N... 100644 100644 100644 HASH HASH path`. The second letter is about the file on disk.
    const [kind, letters, submodule, ...rest] = entry.split(" ");

    if (kind === "?") status.untracked.push(entry.slice(2));
    else if (kind === "!") status.ignored.push(entry.slice(2));
    else if (kind === "1" && letters[1] !== ".") {
      status[submodule[0] === "S" ? "submodules" : "modified"].push(rest.slice(5).join(" "));
    }
  }

  return status;
}
