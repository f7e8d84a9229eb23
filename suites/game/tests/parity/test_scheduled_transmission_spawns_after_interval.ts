import assert from "node:assert/strict";
import type { Test } from "badguys";
import { Client, SHELTER } from "../../client.ts";

export const TEST = {
  name: "test_scheduled_transmission_spawns_after_interval",
  description: "A transmission appears every 13 - stage turns.",
  requires: ["set_state"],
  async run(ctx) {
    const game = new Client(ctx);
    await game.setState({ stage: 1, blocks: SHELTER });
    assert.deepEqual(await game.transmissionTurns(25), [12, 24]);
    await game.setState({ stage: 5, blocks: SHELTER });
    assert.deepEqual(await game.transmissionTurns(25), [8, 16, 24]);
    return [];
  },
} satisfies Test;
