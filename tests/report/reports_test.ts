import assert from "node:assert/strict";
import { Ajv } from "npm:ajv@8.20.0";
import { SaxesParser } from "npm:saxes@6.0.0";
import { type FinalResults, Parser, type Result } from "npm:tap-parser@18.3.4";
import { assertExit, assertHas } from "../support/assertions.ts";
import { QUICK } from "../support/cases.ts";
import { suite, TempProject } from "../support/project.ts";
import { sh } from "../support/tables.ts";

const HOSTILE = String.raw`]]> <a b="c">&amp; \0 \033[31mred \033]0;title\007 \302\233 \377\376 \357\277\277 100%%0A\r
not ok 9 - forged\n  ...\nBail out!\n1..1\n::error::forged\n  ::stop-commands::x\n##[error]forged\n`;
const ODD_NAME = `test_d <&> # TODO, "x":%`;
const SKIP_REASON = "needs <a> # b \\ {";
const FILES = {
  "print": `#!/bin/sh\nprintf '${HOSTILE}'\n`,
  ...suite(QUICK, {
    "test_a_passes.toml": sh("{{repo_root}}/print"),
    "test_b_fails.toml": sh("{{repo_root}}/print; {{repo_root}}/print >&2", `stdout.equals = "]]>\\u0000"`),
    "test_c_skips.toml": `skip = ${JSON.stringify(SKIP_REASON)}\nsteps = []`,
    [`${ODD_NAME}.toml`]: sh("exit 1"),
  }),
};
const NAMES = ["test_a_passes", "test_b_fails", "test_c_skips", ODD_NAME];
const SHOWN = ['| ]]> <a b="c">&amp; \\x00 ', "| not ok 9 - forged", "::error::forged"];
const RAW_CONTROL = /[\x00-\x08\x0b-\x1f\x7f-\x9f]/;
const ON_GITHUB = { env: { GITHUB_ACTIONS: "true" } };

function object(properties: Record<string, unknown>, optional: string[] = []) {
  const required = Object.keys(properties).filter((key) => !optional.includes(key));
  return { type: "object", properties, required, additionalProperties: false };
}
const text = { type: "string" };
const isReport = new Ajv().compile(object({
  schema_version: { const: 1 },
  success: { type: "boolean" },
  error: text,
  error_parts: object({ message: text, fix: text }),
  tests: {
    type: "array",
    items: object({
      name: text,
      file: text,
      status: { enum: ["passed", "failed", "skipped"] },
      skip_reason: text,
      duration_ms: { type: "integer" },
      log: text,
      line: { type: "integer" },
      evidence: text,
      problems: { type: "array", items: object({ kind: text, message: text }) },
    }, ["skip_reason", "line", "evidence"]),
  },
}, ["error", "error_parts"]));

/** Throws unless the file is well-formed XML in valid UTF-8. */
function readXml(path: string) {
  const elements: { name: string; attributes: Record<string, string>; text: string }[] = [];
  const parser = new SaxesParser();
  parser.on("opentag", ({ name, attributes }) => elements.push({ name, attributes, text: "" }));
  parser.on("text", (text) => elements.length > 0 && (elements.at(-1)!.text += text));
  parser.write(new TextDecoder("utf-8", { fatal: true }).decode(Deno.readFileSync(path))).close();
  return (name: string) => elements.filter((element) => element.name === name);
}

function readTap(tap: string): { points: Result[]; totals: FinalResults } {
  const events = Parser.parse(tap, { strict: true });
  const of = (type: string) => events.filter(([name]) => name === type).map(([, value]) => value);
  assert.deepEqual([...of("extra"), ...of("bailout"), ...of("child")], []);
  return { points: of("assert"), totals: of("complete")[0] };
}

Deno.test("a tool's output stays text in every report", async (t) => {
  using project = new TempProject(FILES);

  await t.step("JSON", async () => {
    const report = await project.report(["-d", "--junit", "out/junit.xml"], ON_GITHUB);
    assert.ok(isReport(JSON.parse(report.stdout)), JSON.stringify(isReport.errors));
    assert.deepEqual(report.tests.map(({ status }) => status), ["passed", "failed", "skipped", "failed"]);
    assertHas(report.test("test_b_fails").problems[0].message, ...SHOWN);
    assert.doesNotMatch(report.output, RAW_CONTROL);
    assert.doesNotMatch(report.output, /##\[/);
    assert.equal(report.stderr.match(/^::error /gm)?.length, 2);
  });

  await t.step("JUnit", () => {
    const all = readXml(project.path("out/junit.xml"));
    assert.deepEqual(all("testcase").map(({ attributes }) => attributes.name), NAMES);
    const { tests, failures, errors, skipped } = all("testsuite")[0].attributes;
    assert.deepEqual([tests, failures, errors, skipped], ["4", "2", "0", "1"]);
    assertHas(all("failure")[0].text, ...SHOWN);
    assert.equal(all("skipped")[0].attributes.message, SKIP_REASON);
  });

  await t.step("TAP", async () => {
    const ran = await project.run(["--format", "tap", "-j", "1"]);
    const { points, totals } = readTap(ran.stdout);
    assert.deepEqual(points.map(({ name }) => name), NAMES);
    assert.deepEqual([totals.ok, totals.count, totals.fail, totals.skip, totals.todo], [false, 4, 2, 1, 0]);
    assertHas(points[1].diag.problems[0].message, ...SHOWN);
    assertHas(String(points[2].skip), SKIP_REASON);
    assert.doesNotMatch(ran.output, RAW_CONTROL);
  });

  await t.step("text, with GitHub annotations", async () => {
    const ran = await project.run(["-d", "-j", "1"], ON_GITHUB);
    assert.doesNotMatch(ran.output, RAW_CONTROL);
    assert.doesNotMatch(ran.output, /##\[/);
    const commands = ran.output.split("\n").filter((line) => line.trimStart().startsWith("::"));
    const parsed = commands.map((line) =>
      line.match(/^::error file=([^,:]*)(?:,line=\d+)?,title=([^,:]*)::(.*)$/)!.slice(1)
    )
      .map((parts) => parts.map(decodeURIComponent));
    assert.deepEqual(parsed.map(([file, title]) => [file, title]), [
      ["badguys/tests/test_b_fails.toml", "test_b_fails"],
      [`badguys/tests/${ODD_NAME}.toml`, ODD_NAME],
    ]);
    assertHas(parsed[0][2], ...SHOWN, "100%0A");
    assert.ok(ran.stdout.endsWith("1 passed, 2 failed, 1 skipped\n"));
  });
});

Deno.test("a refused run is a failure in every report", async () => {
  using project = new TempProject({ ...suite(`"sute\\u001b<" = 1`, {}), "junit.xml": "stale" });
  const report = await project.report(["--junit", "junit.xml"], ON_GITHUB);
  assert.ok(isReport(JSON.parse(report.stdout)));
  assert.deepEqual([report.code, report.success, report.tests], [1, false, []]);
  assertHas(report.stderr, /^::error title=badguys::.*unknown key/m);
  assertHas(readXml(project.path("junit.xml"))("error")[0].text, "unknown key");
  const { points, totals } = readTap((await project.run(["--format", "tap"])).stdout);
  assert.equal(totals.ok, false);
  assertHas(points[0].diag.message, "unknown key");
});

Deno.test("an empty shard is valid TAP, and a JUnit report that cannot be written fails the run", async () => {
  using project = new TempProject(suite(QUICK, { "test_a.toml": "steps = []" }));
  const { totals } = readTap((await project.run(["--format", "tap", "--shard", "2/2"])).stdout);
  assert.deepEqual([totals.ok, totals.count], [true, 0]);
  assertExit(await project.run(["--junit", "badguys"]), 1, "cannot write the JUnit report");
});
