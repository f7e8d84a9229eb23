import assert from "node:assert/strict";
import type { Test } from "badguys";
import { Client } from "../../client.ts";

export const TEST = {
  name: "test_initial_interval_depends_on_stage",
  description: "A stage starts with an interval of 13 - stage, and never less than 4.",
  requires: ["set_state", "internal_state"],
  async run(ctx) {
    const game = new Client(ctx);
    await game.reset(1);
    assert.equal((await game.internalState()).scheduledTaskInterval, 12);
    for (const [stage, interval] of [[2, 11], [5, 8], [9, 4], [10, 4]]) {
      const { turn } = await game.enterStage(stage, 1);
      const { scheduledTaskInterval, nextScheduledTaskTurn } = await game.internalState();
      assert.deepEqual([stage, scheduledTaskInterval, nextScheduledTaskTurn], [stage, interval, turn + interval]);
    }
    return [];
  },
} satisfies Test;
