import type { Test } from "badguys";
import assert from "node:assert/strict";

// Your daemon's agents are outside the test's process tree, where only a probe can see them.
export const TEST = {
  name: "test_running_daemon",
  requiresEnv: { FLEET_TEST_RUNNING_HOME: "run `fleet --home DIR daemon` and set this to DIR" },
  // Wherever the daemon's home is, the test may change only its own crew there, and leave requests.
  fence: { write: ["/**/crews/test-*", "/**/daemon/[0-9]*"] },
  async run(ctx) {
    const fleet = [...ctx.runnerCmd, "--home", Deno.env.get("FLEET_TEST_RUNNING_HOME")!];
    // A crew of its own, so that the probe cannot stop your agents.
    const crew = `test-${crypto.randomUUID()}`;
    const added = await ctx.runner.run([...fleet, "add", crew, "--paused"]);
    assert.equal(added.code, 0, added.stderr);
    // Teardown is last in, first out: the probe runs while the crew is still there.
    ctx.cleanup(() => ctx.runner.run([...fleet, "remove", crew]));
    ctx.watchAgents({ status: [...fleet, "agents", crew], stop: [...fleet, "stop", crew] });
    return [
      { name: "the daemon answers", argv: [...fleet, "stop", crew] },
      { argv: [...fleet, "assign", crew, "Write the manual"], expectRc: 1, stderr: "is paused" },
    ];
  },
} satisfies Test;
