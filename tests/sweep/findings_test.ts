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
  const { findings } = await sweepIn(project, ["--faults", "spawn,signal"], "./tool");
  assert.deepEqual([findings[0].kind, findings[0].severity, findings[0].paths], ["silent_failure", "high", ["f"]]);
  assert.deepEqual([findings.at(-1)!.kind, findings.at(-1)!.severity], ["litter", "low"]);

  const ids = findings.flatMap(({ id, alike }) => [id, ...alike]);
  for (const id of ["silent_failure:spawn:sort:1", "data_loss:spawn:sort:1", "litter:signal:write:f.tmp:1"]) {
    assert.ok(ids.includes(id), id);
  }
  assert.equal(new Set(ids).size, ids.length);

  const replayed = await sweepIn(project, ["--only", "data_loss:spawn:sort:1"], "./tool");
  assert.equal(replayed.findings[0].id, "data_loss:spawn:sort:1");
  assertHas(replayed.findings[0].message, 'when start 1 of sort failed with "not found", tool exited 0');
});

Deno.test("its careful twin gives no finding under any fault", ON_LINUX, async () => {
  const faults = "disk,spawn,signal,stdout,full,short,read,denied,helper,kill,power";
  const [{ messages, points, notes }] = await sweepScripts([[faults, CAREFUL]]);
  assert.deepEqual([messages, notes], [[], []]);
  assert.ok(points >= 30);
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
  "the trace of an error that was caught": [
    "read",
    `cat f || { printf 'Traceback (most recent call last):\\n  File "t", line 9, in main\\nOSError: EIO\\n' >&2; exit 1; }`,
    ["read:crash"],
    "caught the error",
  ],
  "an abort that names the error": ["read", "cat f || kill -ABRT $$", ["read:crash"], "killed by SIGABRT"],
  "waiting for ever": ["spawn", "cat f || exec sleep 60", ["spawn:hang"], "still running"],
  "a child left behind": ["spawn", "cat f || { sleep 60 >/dev/null 2>&1 & exit 1; }", ["spawn:leak"], "sleep 60"],
  "wrong output": ["spawn", 'echo "lines: $(wc -l < f)"', ["spawn:silent_failure"], 'in place of "lines: 2"'],
  "a wrong mode": ["spawn", "chmod 600 f; true", ["spawn:silent_failure"], "f unchanged"],
  "a deleted file": ["spawn", "cat f || { rm f; exit 1; }", ["spawn:data_loss"], "f deleted (was 4 bytes)"],
  "output lost to a full device": ["stdout", "echo hello; true", ["stdout:silent_failure"], "its output was lost"],
  "dying of SIGPIPE, and saying that the device is full": ["stdout", "exec cat f", []],
  "recovering": ["spawn", "cat f || cat f", []],
  "a helper two levels down": ["spawn", `sh -c 'env cat f; true'`, ["spawn:silent_failure"], "start 1 of cat"],
  "a helper that fails unheeded": ["helper", "cp f g; true", ["helper:silent_failure"], "left g missing"],
  "a helper that is heeded, and one whose 1 is an answer": ["helper", "grep -q a f || exit 0; cp f g || exit 1", []],
  "a fall-back that is reached only when the rename fails too": [
    "full",
    "sort f > t || { rm t; exit 1; }; mv t f || cat t > f || { rm -f t; exit 1; }",
    ["full:data_loss"],
    "when the disk was full from rename",
  ],
  "a failed read that is taken for the end": ["read", 'while read -r l; do echo "$l"; done < f', [
    "read:silent_failure",
  ]],
  "a file that is read after it was moved aside": [
    "read",
    "mv f old || exit 1; sort old > f; rm old",
    ["read:silent_failure"],
    "of old failed with EIO, the command exited 0 but left f empty",
  ],
  "a copy that the next run destroys": [
    "kill",
    "mv f old && sort old > f && rm old",
    ["kill:data_loss"],
    "now in old); then recovery destroyed that copy",
  ],
  "an edit that goes on without its backup": [
    "helper",
    "cp f f.bak; sed -i 1d f",
    ["helper:silent_failure"],
    "f replaced (was 4 bytes) without its backup",
  ],
  "a delete that is denied": ["denied", "rm f; true", ["denied:silent_failure"], "left f in place"],
  "a rewrite in place that is killed": ["kill", 'x=$(sort f); echo "$x" > f', ["kill:data_loss"], "left f empty"],
  "a lock that outlives SIGKILL": [
    "kill",
    "mkdir lock || exit 1; cp f g; rmdir lock",
    ["kill:stuck"],
    "left lock behind",
  ],
  "a source deleted before its result is synced": [
    "power",
    "sort -r f f > g && rm f",
    ["power:data_loss", "power:litter"],
    "f deleted",
  ],
  "the same with a sync": ["power", "sort -r f f > t && sync t && mv t g && rm f", []],
  "a first save": ["disk", "for n in 1 2; do echo $n > t && mv t f || { rm -f t; exit 1; }; done", []],
  "a timestamp": ["disk,signal", "trap 'rm -f t' EXIT; trap 'exit 1' TERM; date +%s > t && mv t stamp", []],
};

testJudging(CASES);

Deno.test(
  "content that varies is checked for being there and not far shorter, and the report says so",
  ON_LINUX,
  async () => {
    using project = withScript("echo $$ > pid; echo $$ > log.$$; echo $$; true");
    const swept = await sweepIn(project, ["--faults", "disk"], "./tool");
    assertHas(swept.notes.join("\n"), /not far shorter: stdout, pid/, "names in ./ differ");
    const ids = swept.findings.flatMap(({ id, alike }) => [id, ...alike]);
    for (const call of ["create:pid", "write:pid", "create:~"]) {
      assert.ok(ids.includes(`silent_failure:disk:${call}:1`));
    }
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
