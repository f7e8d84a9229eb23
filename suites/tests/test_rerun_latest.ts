import type { Test } from "badguys";
import { applyFix, commitGreeting, expectHistory } from "./steps.ts";

export const TEST = {
  name: "test_rerun_latest",
  run: (ctx) => [
    commitGreeting("hi"),
    // The later bundle has the name that sorts first.
    { argv: applyFix(ctx, "9"), expectRc: 1, stderr: "rerun patches/unsuccessful/issue_9_1 with -l" },
    { argv: applyFix(ctx, "1"), expectRc: 1, stderr: "rerun patches/unsuccessful/issue_1_2 with -l" },
    { name: "too early", argv: [...ctx.runnerCmd, "-l"], expectRc: 1, stderr: "does not apply" },

    commitGreeting("helo"),
    { argv: [...ctx.runnerCmd, "-l"] },
    expectHistory("Issue 1: Fix the greeting", "Say helo", "Say hi", "Start"),
    { argv: ["ls", "patches/unsuccessful"], stdout: { equals: "issue_9_1\n" } },
    { argv: ["ls", "patches/successful"], stdout: { equals: "issue_1_1\n" } },
  ],
} satisfies Test;
