import assert from "node:assert/strict";
import { assertHas } from "../support/assertions.ts";
import { TempProject } from "../support/project.ts";
import { type JudgingCases, testJudging, withScript } from "./judging.ts";
import { ON_LINUX, sweepIn } from "./support.ts";

const CASES: JudgingCases = {
  "a move that loses the file": [
    "disk",
    "cat f > g || { rm -f f g; exit 1; }; rm f",
    ["disk:data_loss"],
    "f deleted, not moved (was 4 bytes)",
  ],
  "a careful move": ["disk,spawn,signal", "exec mv f g", []],
  "a source deleted too early is noted": [
    "spawn",
    "sort f > /dev/null || { rm f; exit 1; }; echo a > g; rm f || exit 1",
    [],
    "at spawn:sort:1, f was deleted while the results were not whole",
  ],
  "a half-made file whose name varies": [
    "disk",
    "echo one > out.$$ || { rm -f out.$$; exit 1; }; echo two >> out.$$; true",
    ["disk:silent_failure"],
    "behind (4 bytes)",
  ],
  "a careful file whose name varies": [
    "disk",
    "cat f > out.$$ || { rm -f out.$$; exit 1; }",
    [],
    "matched by content",
  ],
  "chatter with a pid is no message": [
    "spawn",
    'echo "[$$] start" >&2; cat f 2>/dev/null || exit 1',
    ["spawn:no_message"],
  ],
  "a message in stdout that varies": ["spawn", 'echo "pid $$"; cat f 2>/dev/null || { echo unreadable; exit 1; }', []],
  "a message that differs only in a number": [
    "spawn",
    'cat f 2>/dev/null; code=$?; echo "status $code" >&2; exit $code',
    [],
  ],
  "an order on which the first clean runs agree by chance": [
    "stdout",
    "echo >> {{repo_root}}/runs; case $(wc -l < {{repo_root}}/runs) in 1|2|3|6) echo ab;; *) echo ba;; esac > g",
    [],
    "not far shorter: g",
  ],
  "an order that only a fault brings": [
    "spawn",
    "if cat f > /dev/null; then echo ab; else echo ba; fi > g",
    ["spawn:silent_failure"],
    "the right size (3 bytes) but the wrong bytes",
  ],
  "output cut short": ["spawn", "echo first; cat f; true", ["spawn:silent_failure"], 'output stopped after "first"'],
};

testJudging(CASES, { alsoInNotes: true });

Deno.test("a finding on a file that is named after the time replays", ON_LINUX, async () => {
  using project = withScript("cat f > out.$(date +%s)");
  const { findings: [{ id }] } = await sweepIn(project, ["--faults", "disk"], "./tool");
  assert.equal(id, "litter:disk:write:~:1");
  assert.deepEqual((await sweepIn(project, ["--only", id], "./tool")).findings.map((one) => one.id), [id]);
});

Deno.test("deleting a file whose name varies does not excuse the loss of its neighbour", ON_LINUX, async () => {
  using project = new TempProject({
    "badguys/config.toml": 'suite.workdir = "scratch"\n',
    "badguys/tests/test_tidy.toml": `[[steps]]
argv = ["sh", "-c", "echo keep > precious; echo x > old.$$"]
[[steps]]
argv = ["sh", "-c", "rm old.* || { : > precious; exit 1; }"]
faults = ["spawn"]
`,
  });
  const { problems } = (await project.report(["-j", "1"])).test("test_tidy");
  assertHas(problems.map(({ message }) => message).join("\n"), "data_loss", "precious empty (was 5 bytes)");
});
