import assert from "node:assert/strict";
import { findProgram } from "../../lib/process/find_program.ts";
import { assertExit, assertFailed, assertHas, assertPassed } from "../support/assertions.ts";
import { suite, TempProject, tsTest } from "../support/project.ts";

const lacks = (program: string) => findProgram(program, Deno.env.get("PATH") ?? "", "/") === undefined;

function configOf(targets: Record<string, string[]>): string {
  const tables = Object.entries(targets).map(([name, cmd]) => `[targets.${name}]\ncmd = ${JSON.stringify(cmd)}\n`);
  return `[suite]\nworkdir = "scratch"\njobs = 1\n${tables.join("")}`;
}

/** Both reject an input without a `K`, each with its own code. The new one also drops the byte 0xff. */
const READERS = configOf({
  old: ["sh", "-c", `grep -aq K "$0" || exit 2; cat "$0"`],
  new: ["sh", "-c", `grep -aq K "$0" || exit 5; LC_ALL=C tr -d '\\377' < "$0"`],
});

const RUN = `[[steps]]\nargv = ["{{target}}", "{{input}}"]\nexpect_rc = "any"\n`;
const ECHO_INPUT = `[[steps]]\nargv = ["echo", "{{input}}"]\nstdout = { matches = "^{{input}}" }\n`;
const bytes = (text: string) => Uint8Array.from(text, (char) => char.charCodeAt(0));

Deno.test("a corpus makes a case of each file", async (t) => {
  using project = new TempProject(suite(READERS, {
    "corpus/a b é.txt": "K1",
    "corpus/a_b_é.txt": "K2",
    "corpus/.hidden": "",
    "test_plain.toml": `cases_from = "corpus/*"\n[[steps]]\nargv = ["cat", "{{input}}"]\nstdout = "K1"`,
    "odd/a+(b.txt": "",
    "rejected/1": "",
    "rejected/2": "",
    "parity/test_silent.toml": `compare = ["stdout"]\ncases_from = "../rejected/*"\n` +
      `[[steps]]\nargv = ["echo", "ready"]\n[[steps]]\nshell = "{{target}} {{input}}"\nexpect_rc = [2, 5]`,
    "parity/test_explains.toml":
      `compare = ["stdout"]\n[[steps]]\nargv = ["{{target}}", "absent"]\nexpect_rc = [2, 5]\nstderr = "absent"`,
    "mixed/1": "K",
    "mixed/2": "",
    "parity/test_mixed.toml": `compare = true\nignore = ["exit_code"]\ncases_from = "../mixed/*"\n` +
      RUN.replace(`"any"`, "[0, 2, 5]"),
    "test_pattern.toml": `cases_from = "odd/*"\n${ECHO_INPUT}`,
    "test_own_variable.toml": `cases = { a = { input = "a|b" } }\n${ECHO_INPUT.replace(`"{{input}}"]`, `"b"]`)}`,
    "parity/test_spoils.toml": `compare = "all"\ncases_from = "../corpus/a b*"\n${RUN}` +
      `[[steps]]\nargv = ["sh", "-c", 'echo more >> "$0"', "{{input}}"]`,
    ...tsTest("test_code", `casesFrom: "corpus/*", run: (ctx) => [{ file: ctx.vars.input, content: "K" }]`),
    ...tsTest(
      "parity/test_unread",
      `compare: true, casesFrom: "../corpus/a b*", run: (ctx) => [{ argv: [...ctx.target.cmd, "x"], expectRc: 2 }]`,
    ),
  }));
  const report = await project.report();

  await t.step("whatever its name, and without targets", () => {
    assertPassed(report.test("test_plain[a_b_é.txt]"));
    assertFailed(report.test("test_plain[a_b_é.txt~2]"), "assertion");
    assert.equal(
      report.tests.filter(({ name, status }) => name.startsWith("test_code") && status === "passed").length,
      2,
    );
  });
  await t.step("its path is literal in a pattern, unlike a case's own variable", () => {
    assertPassed(report.test("test_pattern[a_b.txt]"));
    assertPassed(report.test("test_own_variable[a]"));
  });
  await t.step("a compared test works on a copy", () => {
    assertPassed(report.test("test_spoils[new][a_b_é.txt]"));
    assert.equal(project.read("badguys/tests/corpus/a b é.txt"), "K1");
  });
  await t.step("targets that never show a sign of life draw a warning", () => {
    for (const name of ["silent[new][2]", "explains[new]", "mixed[new][2]"]) assertPassed(report.test(`test_${name}`));
    assert.deepEqual(report.stderr.match(/\w+(?= every target always ended non-zero)/g), ["test_silent"]);
  });
  await t.step("code that never reads its input is no pass", () => {
    assertFailed(report.test("test_unread[old][a_b_é.txt]"), "error", "never read ctx.vars.input");
  });
});

Deno.test("differing inputs are shrunk, and reported by cause", async (t) => {
  using project = new TempProject(suite(READERS, {
    "parity/corpus/1.bin": bytes("one\0K\n\xff two\n"),
    "parity/corpus/2.bin": bytes("three K\xff\n"),
    "parity/corpus/3.bin": "rejected\n",
    "parity/corpus/4.bin": "K\n",
    ...tsTest(
      "parity/test_x",
      `compare: true, casesFrom: "corpus/*",
      run: (ctx) => [{ argv: [...ctx.target.cmd, ctx.vars.input], expectRc: "any" }]`,
    ),
  }));
  const ran = await project.run(["-j", "2"]);

  await t.step("each once, and an accepted input stays one", () => {
    assertExit(
      ran,
      1,
      "--- PASS: test_x[old][1.bin] and 3 more (",
      "--- FAIL: test_x[new][1.bin] and 1 more with the same cause",
      `input: "K\\xff" (2 bytes, shrunk from`,
      `input: "" (0 bytes, shrunk from 9 in 3.bin)`,
      "5 passed, 3 failed",
    );
    assert.equal(ran.stdout.match(/--- FAIL/g)!.length, 2);
  });
  await t.step("the saved input reruns as a case", async () => {
    const args = ran.stdout.match(/rerun: .*? (badguys\/tests\/.*)/)![1].split(" ");
    assert.deepEqual(Deno.readFileSync(project.path(args.at(-1)!)), bytes("K\xff"));
    assertExit(await project.run(args), 1, "first in stdout", "(2 bytes, all of", "1 passed, 1 failed");
  });
});

Deno.test("mutations follow their seed, and damage by a cut input is reported", async () => {
  const config = configOf({
    old: ["cat"],
    // It knows only the files of the corpus, and tries to push when it gets an empty one.
    new: ["sh", "-c", `test -s "$0" || git push; grep -ax -e 12 -e ab "$0"; exit 0`],
  });
  using project = new TempProject(suite(`${config}[safety]\nprohibit = ["git push"]`, {
    "parity/corpus/a": "12\n",
    "parity/test_x.toml": `compare = true\ncases_from = "corpus/*"\nmutations = 1\n${RUN}`,
  }));
  const report = await project.report(["--mutation-seed", "8"]);
  assertHas(report.stderr, "mutations have seed 8");
  assertPassed(report.test("test_x[new][a]"));
  assertFailed(
    report.test("test_x[new][mutation+1]"),
    ["parity", "prohibited"],
    "mutation+1 of a, seed 8",
    `on the cut input ""`,
  );
});

Deno.test("jq and gojq differ for two causes", { ignore: lacks("jq") || lacks("gojq") }, async () => {
  // Each cut that is tried starts jq, which is slow to start, so the inputs leave little to cut.
  using project = new TempProject(suite(configOf({ jq: ["jq", "-c", "."], gojq: ["gojq", "-c", "."] }), {
    "parity/corpus/keys.json": `[{"b":0,"":0}]`,
    "parity/corpus/plain.json": `{"a":[true]}`,
    "parity/corpus/small_1.json": `[1e-7]`,
    "parity/corpus/small_2.json": `[2e-8]`,
    "parity/test_x.toml": `compare = true\ncases_from = "corpus/*.json"\n${RUN}`,
  }));
  const ran = await project.run(["-q"]);
  assertExit(ran, 1, "[small_1.json] and 1 more with the same cause", /input: \{[^ ]*\} \(/, /input: \de-\d \(4 bytes/);
  assert.equal(ran.stdout.match(/--- FAIL/g)!.length, 2);
});
