import type { Test } from "badguys";
import { applyFix, commitGreeting, expectHistory } from "./steps.ts";

export const TEST = {
  name: "test_conflict",
  run: (ctx) => [
    commitGreeting("hi"),
    { argv: applyFix(ctx), expectRc: 1, stderr: { contains: ["the patch does not apply", "greeting.txt"] } },
    expectHistory("Say hi", "Start"),
    { name: "the half that fits is not applied either", pathAbsent: "farewell.txt" },
    { pathExists: `patches/unsuccessful/issue_${ctx.issueId}_1` },
    { pathAbsent: `patches/workspaces/issue_${ctx.issueId}` },
  ],
} satisfies Test;
