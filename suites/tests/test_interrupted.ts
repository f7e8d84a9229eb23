import type { Test } from "badguys";
import { applyFix, expectHistory } from "./steps.ts";

export const TEST = {
  name: "test_interrupted",
  run: (ctx) => [
    {
      name: "a hook that sends SIGTERM to the runner, in the middle of its work",
      write: ".git/hooks/pre-commit",
      content: '#!/bin/sh\nkill -TERM "$RUNNER_PID"\n',
      mode: 0o755,
    },
    {
      argv: ["sh", "-c", 'RUNNER_PID=$$ exec "$@"', "sh", ...applyFix(ctx)],
      expectRc: 130,
      stderr: "stopped by SIGTERM; nothing was committed",
    },
    expectHistory("Start"),
    { pathAbsent: `patches/workspaces/issue_${ctx.issueId}` },
  ],
} satisfies Test;
