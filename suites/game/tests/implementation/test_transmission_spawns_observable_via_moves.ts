import assert from "node:assert/strict";
import type { Test } from "badguys";
import { Client, place } from "../../client.ts";

export const TEST = {
  name: "test_transmission_spawns_observable_via_moves",
  description: "Pacing an empty board brings a transmission, and then an enemy in its place.",
  requires: ["set_state"],
  async run(ctx) {
    const game = new Client(ctx);
    await game.setState({});
    assert.deepEqual(await game.transmissionTurns(12, ["right", "left"]), [12]);
    const cells = game.seen.transmissions.map(place);
    const { observation } = await game.step("wait");
    assert.deepEqual(observation.transmissions, []);
    assert.deepEqual(observation.enemies.map(place), cells);
    return [];
  },
} satisfies Test;
