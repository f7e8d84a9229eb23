import assert from "node:assert/strict";
import type { Test } from "badguys";
import { Client, GALLERY } from "../../client.ts";

export const TEST = {
  name: "test_interval_reduction_persists_through_stages",
  description: "What siphons took off the interval stays off in the next stage.",
  requires: ["set_state", "internal_state"],
  async run(ctx) {
    const game = new Client(ctx);
    await game.setState({ ...GALLERY, exit: { row: 0, col: 5 } });
    for (let col = 0; col < 4; col++) {
      if (col < 3) await game.step("siphon");
      await game.advance("right");
    }
    assert.equal((await game.internalState()).scheduledTaskInterval, 12 - 3);
    await game.advance("right");
    assert.equal(game.seen.stage, 2);
    assert.equal((await game.internalState()).scheduledTaskInterval, 11 - 3);
    return [];
  },
} satisfies Test;
