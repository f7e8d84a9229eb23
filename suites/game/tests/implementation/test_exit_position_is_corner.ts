import assert from "node:assert/strict";
import type { Test } from "badguys";
import { Client, CORNERS, place, SEEDS } from "../../client.ts";

export const TEST = {
  name: "test_exit_position_is_corner",
  description: "The exit is in a corner, and never in the player's.",
  requires: ["set_state"],
  async run(ctx) {
    const game = new Client(ctx);
    const exits = new Set<string>();
    for (const seed of SEEDS) {
      for (const { exit, player } of [await game.reset(seed), await game.enterStage(2, seed)]) {
        assert.notEqual(place(exit), place(player), `the player starts on the exit with seed ${seed}`);
        exits.add(place(exit));
      }
    }
    assert.deepEqual([...exits].sort(), CORNERS);
    return [];
  },
} satisfies Test;
