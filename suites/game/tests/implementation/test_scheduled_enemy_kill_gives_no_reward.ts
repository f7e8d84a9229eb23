import assert from "node:assert/strict";
import type { Test } from "badguys";
import { Client } from "../../client.ts";

export const TEST = {
  name: "test_scheduled_enemy_kill_gives_no_reward",
  description: "A kill gives 1, unless a scheduled task brought the enemy.",
  requires: ["set_state"],
  async run(ctx) {
    const game = new Client(ctx);
    for (const [isFromScheduledTask, expected] of [[true, 0], [false, 1]] as const) {
      await game.setState({ enemies: [{ row: 0, col: 1, hp: 1, isFromScheduledTask }] });
      const { reward, observation } = await game.step("right");
      assert.deepEqual(observation.enemies, []);
      assert.equal(reward, expected);
    }
    return [];
  },
} satisfies Test;
