// Steps that the TypeScript tests share. Only files named test_* are tests.
import type { CmdStep, Context } from "badguys";

/** Makes the scratch folder a repo, with all its files in a commit. */
export function commitAll(): CmdStep {
  return { argv: ["sh", `${import.meta.dirname}/commit_all.sh`] };
}

/** The command that applies the fixture's patch. */
export function applyFix(ctx: Context, issue: string = ctx.issueId): string[] {
  return [...ctx.runnerCmd, issue, "Fix the greeting", "patches/fix.patch"];
}

/** The subjects of all commits, newest first. */
export function expectHistory(...subjects: string[]): CmdStep {
  return { argv: ["git", "log", "--format=%s"], stdout: { equals: `${subjects.join("\n")}\n` } };
}
