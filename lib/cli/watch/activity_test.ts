import assert from "node:assert/strict";
import { Activity } from "./activity.ts";

Deno.test("a change belongs to the time at which it was made, however late the news comes", () => {
  let time = 1000;
  const activity = new Activity(() => time);
  activity.runStarted();
  assert.equal(activity.periodOf(1000), "idle");

  activity.testStarted("a", true);
  assert.equal(activity.periodOf(1000), "repo");
  time = 2000;
  activity.testEnded("a");
  activity.testStarted("b", false);
  time = 3000;
  activity.testEnded("b");
  activity.runEnded();

  time = 4000;
  assert.deepEqual([2000, 2001, 3000, 3001].map((at) => activity.periodOf(at)), ["repo", "scratch", "scratch", "idle"]);
  assert.ok(activity.unseenSince() < 1000);

  // By now, such a time can only come from a clock that is wrong.
  time = 60_000;
  assert.equal(activity.periodOf(2000), "idle");
  assert.equal(activity.unseenSince(), 3001);
});
