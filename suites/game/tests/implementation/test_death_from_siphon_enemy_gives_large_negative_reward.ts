import assert from "node:assert/strict";
import type { Test } from "badguys";
import { Client } from "../../client.ts";

export const TEST = {
  name: "test_death_from_siphon_enemy_gives_large_negative_reward",
  description: "Dying costs 10 if a siphon brought the killer, and otherwise 1.",
  requires: ["set_state"],
  async run(ctx) {
    const game = new Client(ctx);
    for (const [spawnedFromSiphon, cost] of [[true, -10], [false, -1]] as const) {
      const enemies = [{ row: 0, col: 1 }, { row: 1, col: 0, spawnedFromSiphon }];
      await game.setState({ player: { hp: 1 }, enemies });
      const { reward, done, observation } = await game.step("right");
      assert.deepEqual({ reward, done, hp: observation.player.hp }, { reward: cost, done: true, hp: 0 });
    }
    return [];
  },
} satisfies Test;
