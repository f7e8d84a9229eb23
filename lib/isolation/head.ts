import { join } from "node:path";
import { attempt, entryAt } from "../base/files.ts";
import type { Problem } from "../base/problem.ts";
import { askGit } from "../process/git.ts";
import { gitFolders } from "./git_folders.ts";

function readLine(path: string): string | undefined {
  return attempt(() => Deno.readTextFileSync(path).trim());
}

/** Returns a function that says where the repo's HEAD is. It reads git's files, since it runs around every test. */
export function headReader(repoRoot: string): () => string {
  const { gitDir, commonDir } = gitFolders(repoRoot);
  if (entryAt(join(commonDir, "reftable"))) {
    return () =>
      askGit(repoRoot, ["rev-parse", "HEAD", "--symbolic-full-name", "HEAD"]).stdout.trim().replace("\n", " on ");
  }
  return () => {
    const head = readLine(`${gitDir}/HEAD`) ?? "no repository";
    if (!head.startsWith("ref: ")) return head;
    const branch = head.slice("ref: ".length);
    const packed = (): string | undefined =>
      readLine(`${commonDir}/packed-refs`)?.split("\n").find((line) => line.endsWith(` ${branch}`))?.split(" ")[0];
    return `${readLine(`${commonDir}/${branch}`) ?? packed() ?? "no commit"} on ${branch}`;
  };
}

/** The problem of a test under which HEAD moved. */
export function movedHeadProblem(before: string, after: string, ranAlone: boolean): Problem {
  return {
    kind: "error",
    summary: `the repo's HEAD moved during a test that does not declare makesCommit${
      ranAlone ? "" : " (other tests ran beside it; --jobs 1 tells which one did it)"
    }`,
    expected: before,
    actual: after,
    isDamage: true,
    stopsRun: true,
    fix: "work in a throwaway repo in scratch, or declare makesCommit (makes_commit in TOML); the move was not undone",
  };
}
