import assert from "node:assert/strict";
import type { Test } from "badguys";
import { Client, SHELTER } from "../../client.ts";

export const TEST = {
  name: "test_siphon_delays_scheduled_spawn",
  description: "A siphon puts the next scheduled transmission off by five turns.",
  requires: ["set_state"],
  async run(ctx) {
    const game = new Client(ctx);
    const state = { player: { dataSiphons: 1 }, blocks: SHELTER };
    await game.setState(state);
    assert.deepEqual(await game.transmissionTurns(20), [12]);
    await game.setState(state);
    await game.step("siphon");
    // The two blocks send a transmission each, on turns 1 and 2.
    assert.deepEqual(await game.transmissionTurns(19), [2, 17]);
    return [];
  },
} satisfies Test;
