import assert from "node:assert/strict";
import type { Test } from "badguys";
import { Client } from "../../client.ts";

export const TEST = {
  name: "test_enemy_counters",
  description: "A hit stuns an enemy for one turn, and a disabled one counts down before it acts.",
  requires: ["set_state", "internal_state"],
  async run(ctx) {
    const game = new Client(ctx);
    await game.setState({ enemies: [{ row: 0, col: 1 }, { row: 1, col: 0, disabledTurns: 2 }] });
    const story: unknown[] = [];
    for (const move of ["right", "wait", "wait"] as const) {
      const { observation } = await game.step(move);
      const [hit, disabled] = (await game.internalState()).enemies;
      story.push([hit.isStunned, disabled.disabledTurns, observation.player.hp]);
    }
    assert.deepEqual(story, [[true, 1, 3], [false, 0, 2], [false, 0, 0]]);
    return [];
  },
} satisfies Test;
