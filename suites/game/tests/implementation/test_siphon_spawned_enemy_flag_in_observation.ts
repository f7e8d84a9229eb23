import assert from "node:assert/strict";
import type { Test } from "badguys";
import { Client } from "../../client.ts";

export const TEST = {
  name: "test_siphon_spawned_enemy_flag_in_observation",
  description: "The player can see that an enemy came from a siphon.",
  requires: ["set_state"],
  async run(ctx) {
    const game = new Client(ctx);
    await game.setState({ player: { dataSiphons: 1 }, blocks: [{ row: 0, col: 1 }], enemies: [{ row: 5, col: 5 }] });
    await game.step("siphon");
    const { observation } = await game.step("wait");
    assert.deepEqual(observation.enemies.map(({ spawnedFromSiphon }) => spawnedFromSiphon), [false, true]);
    return [];
  },
} satisfies Test;
