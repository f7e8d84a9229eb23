import assert from "node:assert/strict";
import { BugTracker } from "./bug_tracker.ts";

Deno.test("a bug stays given up until its message or one of its files changes, and is counted once", () => {
  const tracker = new BugTracker();
  const failWith = (message: string) => {
    const test = { name: "a", file: "f", status: "failed", message, traceback: "" } as const;
    tracker.beginIteration();
    return tracker.add(test, {}, "not tried");
  };

  failWith("got 1 after 0.1s").givenUpOn = ["a.py"];
  tracker.noteFixOf(["b.py"]);
  assert.ok(failWith("got 1 after 0.2s").givenUpOn);
  tracker.noteFixOf(["a.py"]);
  assert.equal(failWith("got 1 after 0.2s").givenUpOn, undefined);
  failWith("got 1 after 0.2s").givenUpOn = ["a.py"];
  assert.equal(failWith("got 2 after 0.2s").givenUpOn, undefined);

  const { iterations, bugsFound, bugsFailed } = tracker.result(false);
  assert.deepEqual([iterations, bugsFound, bugsFailed], [5, 1, 1]);
});
