import type { Test } from "badguys";
import { applyFix } from "./steps.ts";

const NOTHING = { equals: "" };

export const TEST = {
  name: "test_verbosity",
  cases: {
    quiet: { mode: "quiet", stdout: NOTHING, stderr: NOTHING },
    normal: { mode: "normal", stdout: "committed issue", stderr: NOTHING },
    verbose: { mode: "verbose", stdout: "committed issue", stderr: { contains: "trying the", notContains: "+ git" } },
    debug: { mode: "debug", stdout: "committed issue", stderr: /^\+ git apply/m },
  },
  run(ctx) {
    const { mode, stdout, stderr } = ctx.vars;
    return [{ argv: [...applyFix(ctx), `--verbosity=${mode}`], stdout, stderr }];
  },
} satisfies Test;
