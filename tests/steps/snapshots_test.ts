import assert from "node:assert/strict";
import * as fc from "npm:fast-check@5.0.1";
import { spellBytes } from "../../lib/base/spelling.ts";
import { assertExit, assertFailed, assertPassed } from "../support/assertions.ts";
import { QUICK } from "../support/cases.ts";
import { suite, TempProject } from "../support/project.ts";
import { sh } from "../support/tables.ts";

const SNAPSHOT = "stdout.snapshot = true";
const snap = (name: string) => `badguys/tests/${name}.snap`;
const savedOnWindows = (text: string) => `\ufeff${text.replaceAll("\n", "\r\n")}`;

Deno.test("snapshots are written by --update alone, masked, and compared from then on", async () => {
  using project = new TempProject({
    ...suite(`${QUICK}redact = ['pid \\d+']\n`, {
      "test_paths.toml": sh(`echo "$PWD/a $HOME $TMPDIR {{repo_root}}/b pid $$"`, SNAPSHOT),
      "test_text.toml": sh("echo one; echo two", SNAPSHOT),
      "test_changed.toml": sh("printf 'one\\ntwo\\r\\n'", SNAPSHOT),
      "test_changed.step1.stdout.snap": savedOnWindows("one\ntwo\n"),
      "test_linked.toml": sh("echo new", SNAPSHOT),
      "shared.txt": "old\n",
      "test_bytes.toml": sh("printf '\\357\\273\\277é\\377\\0\\033[1m\\r\\n'", SNAPSHOT),
      "test_parts.toml": `cases.a = {}\n${sh("echo e >&2; echo f > out", `${SNAPSHOT}\nstderr.snapshot = true`)}` +
        `[[steps]]\nfile = "out"\ncontent.snapshot = true`,
    }),
  });
  Deno.symlinkSync("shared.txt", project.path(snap("test_linked.step1.stdout")));
  const plain = await project.report();
  assertFailed(plain.test("test_changed"), "assertion", "| -two\n", "| +two\\x0d");
  assertFailed(plain.test("test_text"), "assertion", "has no snapshot yet", "--update");
  assert.equal(project.has(snap("test_text.step1.stdout")), false);

  assertExit(await project.run(["--update"]), 0, `wrote ${snap("test_text.step1.stdout")}`);
  const written = {
    "test_paths.step1.stdout": "<scratch>/a <home> <tmp> <repo>/b <redacted>\n",
    "test_text.step1.stdout": "one\ntwo\n",
    "test_changed.step1.stdout": "one\ntwo\\x0d\n",
    "test_linked.step1.stdout": "new\n",
    "test_bytes.step1.stdout": "\\xef\\xbb\\xbfé\\xff\\x00\\x1b[1m\\x0d\n",
    "test_parts[a].step1.stdout": "",
    "test_parts[a].step1.stderr": "e\n",
    "test_parts[a].step2.content": "f\n",
  };
  for (const [name, text] of Object.entries(written)) {
    assert.equal(project.read(snap(name)), text);
    project.write({ [snap(name)]: savedOnWindows(text) });
  }
  assert.equal(project.read("badguys/tests/shared.txt"), "old\n");
  const again = await project.report(["--update"]);
  again.tests.forEach(assertPassed);
  assert.deepEqual(again.tests.flatMap(({ notes }) => notes ?? []), [], "a BOM and CRLF are no difference");
});

Deno.test("--update records nothing of a step that fails otherwise, and says why it cannot write", async () => {
  using project = new TempProject(suite(QUICK, {
    "test_exit.toml": sh("echo crash; exit 1", SNAPSHOT),
    "test_text.toml": sh("echo crash", `${SNAPSHOT}\nstdout.not_contains = "crash"`),
    "test_blocked.toml": sh("echo hi", SNAPSHOT),
    "test_blocked.step1.stdout.snap/file": "",
  }));
  const report = await project.report(["--update"]);
  for (const name of ["test_exit", "test_text"]) {
    assertFailed(report.test(name), "assertion");
    assert.equal(project.has(snap(`${name}.step1.stdout`)), false);
  }
  assertFailed(report.test("test_blocked"), "error", `cannot read the snapshot ${snap("test_blocked.step1.stdout")}`);
});

Deno.test("any bytes can be read back from their spelling, which no checkout changes", () => {
  const encode = (text: string) => [...new TextEncoder().encode(text)];
  const piece = fc.oneof(
    fc.constantFrom("\\", "x", "5c", "\\x41", "\r\n", "\ufeff", "\ufffd", "é", "😀", "\x85").map(encode),
    fc.array(fc.nat(255), { maxLength: 3 }),
  );
  const property = fc.property(fc.array(piece), (pieces) => {
    const text = spellBytes(new Uint8Array(pieces.flat()));
    assert.doesNotMatch(text, /[\0\r\x1b\ufeff]/);
    const parts = text.split(/\\x([0-9a-f]{2})/);
    assert.deepEqual(parts.flatMap((part, index) => index % 2 ? parseInt(part, 16) : encode(part)), pieces.flat());
  });
  fc.assert(property, { seed: 1, numRuns: 1000 });
});
