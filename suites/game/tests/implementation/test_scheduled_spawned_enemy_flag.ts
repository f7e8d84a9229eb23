import assert from "node:assert/strict";
import type { Test } from "badguys";
import { Client, SHELTER } from "../../client.ts";

export const TEST = {
  name: "test_scheduled_spawned_enemy_flag",
  description: "An enemy from a scheduled task is flagged, but not for the player to see.",
  requires: ["set_state", "internal_state"],
  async run(ctx) {
    const game = new Client(ctx);
    await game.setState({ blocks: SHELTER });
    while (game.seen.turn < 13) await game.step("wait");
    const [{ row, col, ...seen }] = game.seen.enemies;
    assert.deepEqual(seen, { hp: 2, spawnedFromSiphon: false });
    const hidden = { isFromScheduledTask: true, disabledTurns: 1, isStunned: false };
    assert.deepEqual((await game.internalState()).enemies, [{ row, col, ...seen, ...hidden }]);
    return [];
  },
} satisfies Test;
