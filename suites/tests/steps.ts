// Steps that the TypeScript tests share. Only files named test_* are tests.
import type { CmdStep, Context, Step } from "badguys";

/** Commits another greeting. The patch fits only "helo". */
export function commitGreeting(word: string): Step {
  return { shell: `echo ${word} >greeting.txt && git commit --quiet --all --message "Say ${word}"` };
}

/** The command that applies the fixture's patch. */
export function applyFix(ctx: Context, issue: string = ctx.issueId): string[] {
  return [...ctx.runnerCmd, issue, "Fix the greeting", "patches/fix.patch"];
}

/** The subjects of all commits, newest first. */
export function expectHistory(...subjects: string[]): CmdStep {
  return { argv: ["git", "log", "--format=%s"], stdout: { equals: `${subjects.join("\n")}\n` } };
}
