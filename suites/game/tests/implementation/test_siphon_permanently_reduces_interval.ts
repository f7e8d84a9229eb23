import assert from "node:assert/strict";
import type { Test } from "badguys";
import { Client, GALLERY } from "../../client.ts";

export const TEST = {
  name: "test_siphon_permanently_reduces_interval",
  description: "Each siphon takes 1 off the interval, down to 4.",
  requires: ["set_state", "internal_state"],
  async run(ctx) {
    const game = new Client(ctx);
    for (const [stage, expected] of [[1, [11, 10, 9, 8, 7]], [7, [5, 4, 4, 4, 4]]] as const) {
      await game.setState({ ...GALLERY, stage });
      const intervals: number[] = [];
      while (intervals.length < expected.length) {
        await game.step("siphon");
        await game.advance("right");
        intervals.push((await game.internalState()).scheduledTaskInterval);
      }
      assert.deepEqual(intervals, expected);
    }
    return [];
  },
} satisfies Test;
