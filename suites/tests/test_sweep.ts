import type { Context, Test } from "badguys";
import assert from "node:assert/strict";
import { applyFix } from "./steps.ts";

/** The files agree with HEAD, which is the old commit or the whole new one, and the runner has left nothing else. */
async function expectAllOrNothing(ctx: Context): Promise<void> {
  const script = "git status --porcelain --ignored ':!patches/successful' && git log --format=%s && cat *.txt";
  const { stdout } = await ctx.runner.run(["sh", "-c", script]);
  const states = ["Start\nhelo\n", `Issue ${ctx.issueId}: Fix the greeting\nStart\ngoodbye\nhello\n`];
  assert.ok(states.includes(stdout), `the repo is neither unchanged nor fully patched:\n${stdout}`);
}

export const TEST = {
  name: "test_sweep",
  // It runs the runner once for each point at which it can break. To leave it out: -m "not slow"
  tags: ["slow"],
  run(ctx) {
    if (ctx.guardMode !== "kernel") ctx.skip("faults need the kernel guard");
    return [
      {
        argv: applyFix(ctx),
        faults: ["disk", "spawn", "signal", "stdout"],
        // git leaves .git/objects/*/tmp_obj_* when it cannot write an object. The steps below rule out other litter.
        accept: ["litter"],
        afterFault: [
          { name: "all or nothing", fn: expectAllOrNothing },
          { argv: ["git", "fsck"] },
          { argv: ["find", ".git", "-name", "*.lock"], stdout: { equals: "" } },
          { pathAbsent: `patches/workspaces/issue_${ctx.issueId}` },
        ],
      },
    ];
  },
} satisfies Test;
