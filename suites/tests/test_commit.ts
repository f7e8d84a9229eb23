import type { Test } from "badguys";
import { applyFix, expectHistory } from "./steps.ts";

export const TEST = {
  name: "test_commit",
  // A commit test runs alone and counts against commit_limit. Only such a test may move the real repo's HEAD.
  makesCommit: true,
  run: (ctx) => [
    { argv: applyFix(ctx) },
    expectHistory(`Issue ${ctx.issueId}: Fix the greeting`, "Start"),
    { file: "greeting.txt", content: { equals: "hello\n" } },
    { argv: ["git", "diff", "--exit-code", "HEAD"] },
    { file: `patches/successful/issue_${ctx.issueId}_1/patch`, content: "+hello" },
    { pathAbsent: `patches/workspaces/issue_${ctx.issueId}` },
  ],
} satisfies Test;
