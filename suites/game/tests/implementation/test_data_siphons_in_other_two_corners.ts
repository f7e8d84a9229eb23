import assert from "node:assert/strict";
import type { Test } from "badguys";
import { Client, CORNERS, place, SEEDS } from "../../client.ts";

export const TEST = {
  name: "test_data_siphons_in_other_two_corners",
  description: "The player, the exit and two data siphons have a corner each.",
  requires: ["set_state"],
  async run(ctx) {
    const game = new Client(ctx);
    for (const seed of SEEDS) {
      for (const { player, exit, dataSiphons } of [await game.reset(seed), await game.enterStage(2, seed)]) {
        assert.deepEqual([player, exit, ...dataSiphons].map(place).sort(), CORNERS);
      }
    }
    return [];
  },
} satisfies Test;
