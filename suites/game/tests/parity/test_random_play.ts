import assert from "node:assert/strict";
import type { Test } from "badguys";
import { Client } from "../../client.ts";
import type { Move, Observation } from "../../protocol.ts";

const MOVES = 400;
const LAST_STAGE = 3;

/** What a player with a plan would do: siphon, or else head for a data siphon or the exit. */
function wishes({ player, dataSiphons, exit }: Observation): Move[] {
  const goal = dataSiphons[1] ?? exit;
  const moves: Move[] = ["siphon"];
  if (goal.row !== player.row) moves.push(goal.row < player.row ? "up" : "down");
  if (goal.col !== player.col) moves.push(goal.col < player.col ? "left" : "right");
  return moves;
}

export const TEST = {
  name: "test_random_play",
  description: "The engines give the same replies, move for move, over many games.",
  compare: true,
  cases: { seed_1: { seed: 1 }, seed_2026: { seed: 2026 } },
  async run(ctx) {
    const game = new Client(ctx);
    let dice: number = ctx.vars.seed;
    const roll = (sides: number): number => (dice = dice * 16807 % 2147483647) % sides;
    const met = new Set<string>();
    await game.reset(dice);
    for (let played = 0; played < MOVES; played++) {
      const valid = await game.validActions();
      const wanted = wishes(game.seen).find((move) => valid.includes(move));
      const move = wanted && roll(5) < 2 ? wanted : valid[roll(valid.length)];
      const { done, observation } = await game.step(move);
      met.add(move).add(done ? "death" : `stage ${observation.stage}`);
      if (done || observation.stage > LAST_STAGE) await game.reset(1 + roll(1_000_000));
    }
    // Agreement on a game in which nothing happens would prove little.
    assert.deepEqual(["siphon", "calm", "undo", "death", "stage 2"].filter((event) => !met.has(event)), []);
    return [];
  },
} satisfies Test;
