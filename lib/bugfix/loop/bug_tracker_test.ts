import assert from "node:assert/strict";
import { bugOf } from "../model/bug.ts";
import { BugTracker } from "./bug_tracker.ts";

Deno.test("a bug stays given up until its message changes, and is counted once", () => {
  const tracker = new BugTracker();
  const failWith = (message: string) => {
    const test = { name: "a", file: "f", status: "failed", message, traceback: "" } as const;
    tracker.beginIteration();
    return tracker.add(test, bugOf(test, "/project"), "not tried");
  };

  failWith("got 1 after 0.1s").isGivenUp = true;
  assert.equal(failWith("got 1 after 0.2s").isGivenUp, true);
  assert.equal(failWith("got 2 after 0.2s").isGivenUp, false);

  const { iterations, bugsFound, bugsFailed } = tracker.result(false);
  assert.deepEqual([iterations, bugsFound, bugsFailed], [3, 1, 1]);
});
