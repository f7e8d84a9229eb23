import assert from "node:assert/strict";
import type { Test } from "badguys";
import { Client } from "../../client.ts";

export const TEST = {
  name: "test_calm_program_disables_scheduled_tasks",
  description: "CALM stops scheduled transmissions until the next stage.",
  requires: ["set_state"],
  async run(ctx) {
    const game = new Client(ctx);
    await game.setState({ player: { row: 5, col: 4 } });
    assert.equal((await game.step("calm")).observation.scheduledTasksDisabled, true);
    assert.deepEqual(await game.transmissionTurns(30), []);
    assert.equal((await game.step("right")).observation.scheduledTasksDisabled, false);
    assert.deepEqual(await game.transmissionTurns(11), [42]);
    return [];
  },
} satisfies Test;
