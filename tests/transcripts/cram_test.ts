import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import { findProgram } from "../../lib/process/find_program.ts";
import { start, TempProject } from "../support/project.ts";
import { assertRefused } from "../support/without_lanes.ts";
import { cramFile } from "./support.ts";

const CRAM = ["cram", "cram3"].find((name) => findProgram(name, Deno.env.get("PATH")!, "/"));

/** Files on which cram gives this verdict too. */
const ALIKE: Record<string, [status: string, text: string]> = {
  prose: ["passed", "Title\n\n  $ cat <<E\n  > a\n  > \n  > E\n  a\n  \n\n $ false\n  $ false\n  [1]"],
  variables: [
    "passed",
    cramFile(
      `$ echo $TESTFILE $TZ $LC_ALL $COLUMNS\nvariables.t GMT C 80\n$ test -f "$TESTDIR/$TESTFILE" -a "$PWD" = "$CRAMTMP/$TESTFILE"`,
    ),
  ],
  paths: ["passed", cramFile("$ pwd\n/*/paths.t (glob)")],
  escapes: ["passed", cramFile("$ printf 'a\\tb\\377'\na\\tb\\xff (no-eol) (esc)\n$ echo '[1]'\n[1]")],
  progress: [
    "passed",
    cramFile("$ printf '1\\r2\\r\\n\\r'\n1\\r (no-eol) (esc)\n2\\r (esc)\n\\r (no-eol) (esc)"),
  ],
  raw_cr: ["passed", "  $ cat >f <<E\n  > a\r\n  > E\n  $ cat f; wc -c <f\n  a\r\n  *3 (glob)\n"],
  raw_cr_missing: ["failed", "  $ echo a\n  a\r\n"],
  shell_messages: ["passed", cramFile("$ true\n$ nosuch\n/bin/sh: *4: nosuch: *not found (glob)\n[127]")],
  skip: ["skipped", cramFile("$ exit 80\n$ false")],
  empty: ["skipped", ""],
  wrong: ["failed", cramFile("$ echo a\n...")],
  trap_prints: ["failed", cramFile("$ trap 'echo cannot clean up' EXIT\n$ true")],
  trap_shown: ["passed", cramFile("$ trap 'echo a; echo b' EXIT\n$ false\n[1]\na\nb (no-eol)")],
  trap_prints_one_byte: ["passed", cramFile("$ trap echo EXIT\n$ true")],
  stray: ["failed", "  hello\n  $ true\n"],
};

/** It is longer than what a shell reads ahead. */
const READS_THE_SCRIPT = cramFile(`$ cat >/dev/null\n${`$ : ${"x".repeat(1000)}\n`.repeat(20)}$ false`);

Deno.test("cram files run unchanged", async (t) => {
  using project = new TempProject({
    "badguys/config.toml": `[suite]\njobs = 1\ntranscripts = ["t/*.t", "other/prose.t"]\n`,
    ...Object.fromEntries(Object.entries(ALIKE).map(([name, [, text]]) => [`t/${name}.t`, text])),
    "t/reads_the_script.t": READS_THE_SCRIPT,
    "t/.hidden.t": cramFile("$ false"),
    "t/cr_only.t": "Title\r  $ false\r",
    "t/tabs.t": "Title\n\t$ false\n",
    "t/wide.t": Buffer.from("\ufeff  $ false\n", "utf16le"),
    "other/prose.t": "\ufeff  $ echo a\r\n  a\r\n",
  });
  const report = await project.report();
  for (const [name, [status]] of Object.entries(ALIKE)) {
    const test = report.test(name === "prose" ? "t.prose" : name);
    assert.equal(test.status, status, JSON.stringify(test));
  }
  assert.equal(report.test("other.prose").status, "passed");
  assert.match(report.test("reads_the_script").problems[0].message, /did not run/);
  assert.match(report.test("cr_only").problems[0].message, /end in CR alone/);
  assert.match(report.test("tabs").problems[0].message, /tabs\.t:2: this is read as prose/);
  assert.match(report.test("wide").problems[0].message, /UTF-16/);
  assert.equal(report.tests.length, Object.keys(ALIKE).length + 5);

  await t.step({
    name: "and cram agrees",
    ignore: !CRAM,
    async fn() {
      const { output } = await start([CRAM!, "-qv", "t"], project.root).finished;
      for (const [name, [status]] of Object.entries(ALIKE)) {
        assert.match(output, new RegExp(`^t/${name}\\.t: ${name === "empty" ? "empty" : status}$`, "m"));
      }
    },
  });

  project.write({ "badguys/config.toml": `[suite]\ntranscripts = ["tests/*.t"]\n` });
  await assertRefused(project, [], `suite.transcripts: "tests/*.t" matches no file`);
});
