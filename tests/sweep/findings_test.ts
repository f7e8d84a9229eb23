import assert from "node:assert/strict";
import { assertHas } from "../support/assertions.ts";
import { type JudgingCases, sweepScripts, testJudging, withScript } from "./judging.ts";
import { ON_LINUX, sweepIn } from "./support.ts";

const SLOPPY = "sort f > f.tmp\nmv f.tmp f\n";
const CAREFUL = `trap 'rm -f f.$$' EXIT
trap 'exit 143' TERM
sort f > f.$$ || { echo "cannot sort" >&2; exit 1; }
mv f.$$ f || { echo "cannot rename" >&2; exit 1; }
echo sorted || exit 1
`;

Deno.test("a sloppy script fails silently and litters", ON_LINUX, async () => {
  using project = withScript(SLOPPY);
  const { found, findings } = await sweepIn(project, [], "./tool");
  for (const pair of ["spawn:silent_failure", "spawn:data_loss", "signal:litter"]) {
    assert.ok(found.includes(pair), pair);
  }
  assertHas(
    findings.map(({ message }) => message).join("\n"),
    'when start 1 of sort failed with "not found", tool exited 0',
  );
  assert.equal(new Set(findings.map(({ id }) => id)).size, findings.length);
});

Deno.test("its careful twin gives no finding in 20 sweeps of 20", ON_LINUX, async () => {
  for (const { messages, points, notes } of await sweepScripts(Array(20).fill(["disk,spawn,signal,stdout", CAREFUL]))) {
    assert.deepEqual([messages, notes], [[], []]);
    assert.ok(points >= 12);
  }
});

const CASES: JudgingCases = {
  "a quiet failure": ["spawn", "cat f 2>/dev/null || exit 3", ["spawn:no_message"], "exited 3 without saying why"],
  "its usual chatter is no message": ["spawn", "echo working >&2; cat f 2>/dev/null || exit 3", ["spawn:no_message"]],
  "death by a signal": ["spawn", "cat f || kill -SEGV $$", ["spawn:crash"], "killed by SIGSEGV"],
  "a stack trace": [
    "spawn",
    "cat f || { echo 'Traceback (most recent call last):' >&2; exit 1; }",
    ["spawn:crash"],
    "Python",
  ],
  "waiting for ever": ["spawn", "cat f || exec sleep 60", ["spawn:hang"], "still running"],
  "a child left behind": ["spawn", "cat f || { sleep 60 >/dev/null 2>&1 & exit 1; }", ["spawn:leak"], "sleep 60"],
  "wrong output": ["spawn", 'echo "lines: $(wc -l < f)"', ["spawn:silent_failure"], 'in place of "lines: 2"'],
  "a wrong mode": ["spawn", "chmod 600 f; true", ["spawn:silent_failure"], "f unchanged"],
  "a deleted file": ["spawn", "cat f || { rm f; exit 1; }", ["spawn:data_loss"], "f deleted (was 4 bytes)"],
  "output lost to a full device": ["stdout", "echo hello; true", ["stdout:silent_failure"], "its output was lost"],
  "dying of SIGPIPE, and saying that the device is full": ["stdout", "exec cat f", []],
  "recovering": ["spawn", "cat f || cat f", []],
  "a helper two levels down": ["spawn", `sh -c 'env cat f; true'`, ["spawn:silent_failure"], "start 1 of cat"],
  "a timestamp": ["disk,signal", "trap 'rm -f t' EXIT; trap 'exit 1' TERM; date +%s > t && mv t stamp", []],
};

testJudging(CASES);

Deno.test(
  "content that varies is checked for being there and not empty, and the report says so",
  ON_LINUX,
  async () => {
    using project = withScript("echo $$ > pid; echo $$ > log.$$; echo $$; true");
    const swept = await sweepIn(project, ["--faults", "disk"], "./tool");
    assertHas(swept.notes.join("\n"), /not empty: stdout, pid/, "names in ./ differ");
    assertHas(
      swept.findings.map(({ message }) => message).join("\n"),
      "pid missing",
      "pid half made (empty",
      "0 new files in ./",
    );
  },
);

Deno.test("a prohibited command on a failure path is blocked, and is a finding", ON_LINUX, async () => {
  using project = withScript("cat f || ./launch-rocket");
  project.write({
    "badguys/config.toml": 'safety.prohibit = ["launch-rocket"]\n',
    "fx/launch-rocket": `#!/bin/sh\n: > '${project.path("marker")}'\n`,
  });
  assert.ok((await sweepIn(project, ["--faults", "spawn"], "./tool")).found.includes("spawn:prohibited"));
  assert.ok(!project.has("marker"));
});

Deno.test("faults touch nothing outside scratch, not even through a symlink", ON_LINUX, async () => {
  using project = withScript("");
  const outside = project.path("outside");
  project.write({
    "fx/tool":
      `#!/bin/sh\nln -s '${outside}' out; echo x >> '${outside}'; echo y >> out || echo failed >> '${outside}'\n`,
  });
  const swept = await sweepIn(project, ["--faults", "disk"], "./tool");
  assert.equal(swept.points, 1, "only the making of the link is a point");
  assert.doesNotMatch(project.read("outside"), /failed/);
});
