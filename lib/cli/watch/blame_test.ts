import assert from "node:assert/strict";
import { Blame } from "./blame.ts";

Deno.test("a file that changes in every run starts only so many more", () => {
  const runsAfter = (isOfSuite: boolean, isTracked: boolean, suspects: "fenced" | "scratch" | "repo"): number => {
    const blame = new Blame();
    let runs = 0;
    for (; runs < 1000 && blame.isSave({ path: "/f", isOfSuite, isTracked }, suspects); runs++) blame.endRun();
    return runs;
  };
  const table = (isOfSuite: boolean, isTracked: boolean): number[] =>
    (["fenced", "scratch", "repo"] as const).map((suspects) => runsAfter(isOfSuite, isTracked, suspects));

  assert.deepEqual(table(true, false), [50, 6, 6]);
  assert.deepEqual(table(false, true), [50, 1, 0]);
  assert.deepEqual(table(false, false), [0, 0, 0]);
});
