import assert from "node:assert/strict";
import type { Test } from "badguys";
import { Client } from "../../client.ts";

export const TEST = {
  name: "test_question_block_contents_consistent",
  description: "A question block hides its points, and gives the same ones after an undo.",
  requires: ["set_state", "internal_state"],
  async run(ctx) {
    const game = new Client(ctx);
    const block = { row: 0, col: 1, points: 7, isQuestion: true };
    const before = await game.setState({ player: { dataSiphons: 1 }, blocks: [block] });
    const hiddenBefore = await game.internalState();
    assert.equal(before.blocks[0].points, null);
    assert.deepEqual(hiddenBefore.blockPoints, [7]);
    const first = await game.step("siphon");
    assert.deepEqual([first.reward, first.observation.blocks[0].points], [7, 7]);
    assert.deepEqual((await game.step("undo")).observation, before);
    assert.deepEqual(await game.internalState(), hiddenBefore);
    assert.deepEqual(await game.step("siphon"), first);
    return [];
  },
} satisfies Test;
