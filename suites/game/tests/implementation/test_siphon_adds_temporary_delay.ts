import assert from "node:assert/strict";
import type { Test } from "badguys";
import { Client, SHELTER } from "../../client.ts";

export const TEST = {
  name: "test_siphon_adds_temporary_delay",
  description: "A siphon adds five turns to the next scheduled task, and to no later one.",
  requires: ["set_state", "internal_state"],
  async run(ctx) {
    const game = new Client(ctx);
    await game.setState({ player: { dataSiphons: 1 }, blocks: SHELTER });
    assert.equal((await game.internalState()).nextScheduledTaskTurn, 12);
    await game.step("siphon");
    const { nextScheduledTaskTurn, pendingSiphonTransmissions } = await game.internalState();
    assert.equal(nextScheduledTaskTurn, 17);
    assert.equal(pendingSiphonTransmissions, 1, "of the two blocks' transmissions, one waits for the next turn");
    while (game.seen.turn < 17) await game.step("wait");
    assert.equal((await game.internalState()).nextScheduledTaskTurn, 17 + 11);
    return [];
  },
} satisfies Test;
