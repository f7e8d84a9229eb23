import assert from "node:assert/strict";
import { bats, decodeBatsName } from "./bats.ts";

Deno.test("a description comes back from the name that bats makes of it", () => {
  const names = { "test_a_b": "a b", "test_-2d-2dx-5f1": "--x_1", "test_100-25_né": "100% né", "own_name": "own_name" };
  for (const [name, description] of Object.entries(names)) assert.equal(decodeBatsName(name), description);
  assert.equal(decodeBatsName("test_-5c-22a-5c-22_-5c-24b_-5cn"), '"a" $b \\n');
});

Deno.test("a file's process is named for the file, and a test's for the test", () => {
  const runner = bats({ cwd: "/p", argv: [] });
  const read = (line: string) => {
    const start = { pid: 1, argv: () => line.split(" "), variable: () => undefined };
    return [runner.atStart!(start), runner.startsTests!(start)];
  };

  assert.deepEqual(read("/lib/bats-exec-file -j 2 /p/a.bats /tmp/list"), ["a.bats", true]);
  assert.deepEqual(read("env bash /lib/bats-exec-test -T /p/a.bats test_7 3 1 1"), ["a.bats: 7", false]);
  assert.deepEqual(read("cat a.bats"), [undefined, false]);
});
