import assert from "node:assert/strict";
import type { Test } from "badguys";
import { Client, place, SEEDS } from "../../client.ts";

export const TEST = {
  name: "test_block_count_matches_stage",
  description: "Every stage has 5 to 11 blocks, each on a cell of its own.",
  requires: ["set_state"],
  async run(ctx) {
    const game = new Client(ctx);
    const counts = new Set<number>();
    for (const seed of SEEDS) {
      for (const { blocks } of [await game.reset(seed), await game.enterStage(2 + seed % 7, seed)]) {
        assert.equal(new Set(blocks.map(place)).size, blocks.length, `blocks overlap with seed ${seed}`);
        counts.add(blocks.length);
      }
    }
    assert.deepEqual(counts, new Set([5, 6, 7, 8, 9, 10, 11]));
    return [];
  },
} satisfies Test;
