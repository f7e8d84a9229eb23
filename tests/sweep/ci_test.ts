// What a team needs to run a sweep in CI: baselines, thresholds, evidence and reports.
import assert from "node:assert/strict";
import { readBaseline } from "../../lib/sweep/coordinator/baseline.ts";
import { assertHas } from "../support/assertions.ts";
import { TempProject } from "../support/project.ts";
import { withScript } from "./judging.ts";
import { ON_LINUX, sweepIn } from "./support.ts";

const BASELINE_V1 = Deno.readTextFileSync(new URL("fixtures/baseline_v1.json", import.meta.url));
const IN_PLACE = "echo '<b>&working'; sort f > t.$$ && cat t.$$ > f && rm t.$$";

Deno.test("a baseline of version 1 is written as it was, and hides only what it knows", ON_LINUX, async () => {
  using project = withScript(IN_PLACE);
  const flags = ["--faults", "disk", "--baseline", "known.json"];
  assert.ok((await sweepIn(project, [...flags, "--update"], "./tool")).success);
  assert.equal(project.read("known.json"), BASELINE_V1);

  project.write({ "fx/g": "old\n", "fx/tool": `#!/bin/sh\n${IN_PLACE} && echo new > g\n` });
  const { findings, notes } = await sweepIn(project, flags, "./tool");
  assert.deepEqual(findings.map(({ kind, paths }) => [kind, paths]), [["data_loss", ["g"]]]);
  assertHas(notes.join("\n"), "the baseline knows 1 data_loss finding");
});

Deno.test("a baseline reads as editors save it, and anything else is refused", () => {
  using project = new TempProject({
    "windows.json": `\ufeff${BASELINE_V1.replaceAll("\n", "\r\n")}`,
    "newer.json": '{ "version": 2 }',
    "other.json": '{ "name": "a package" }',
    "typo.json": BASELINE_V1.replace("litter", "liter"),
    "empty.json": "",
  });
  assert.deepEqual(readBaseline(project.path("windows.json")), JSON.parse(BASELINE_V1).findings);
  assert.throws(() => readBaseline(project.path("newer.json")), /from a newer badguys/);
  assert.throws(() => readBaseline(project.path("typo.json")), /findings\.1\.kind/);
  for (const name of ["other.json", "empty.json"]) {
    assert.throws(() => readBaseline(project.path(name)), /cannot read the baseline/);
  }
});

Deno.test("evidence, kept folders and reports, with a tool's output as text", ON_LINUX, async () => {
  using project = withScript(IN_PLACE);
  const flags = ["--faults", "disk", "--keep-scratch", "--html", "out/s.html", "--junit", "out/s.xml"];
  const { findings } = await sweepIn(project, [...flags, "--fail-on", "high", "--ignore", "t.*"], "./tool");
  const [{ kept, ...loss }] = findings;
  const runDir = `${kept}/../..`;
  try {
    assert.deepEqual([findings.length, loss.exit_code, loss.stdout, loss.repeats], [1, 1, "<b>&working\n", true]);
    assertHas(loss.stderr, "No space left");
    assert.equal(Deno.readTextFileSync(`${kept}/f`), "");
    assert.equal([...Deno.readDirSync(runDir)].length, 1, "no other run is kept");
  } finally {
    if (kept) Deno.removeSync(Deno.realPathSync(runDir), { recursive: true });
  }

  assertHas(project.read("out/s.xml"), `name="${loss.id}"`, '<failure type="data_loss"', "&lt;b&gt;&amp;working");
  assertHas(project.read("out/s.html"), "<pre>&lt;b&gt;&amp;working</pre>", "default-src 'none'", "write 1 to f");
});

Deno.test("--accept takes an id, and --fail-on lets the rest pass", ON_LINUX, async () => {
  using project = withScript(IN_PLACE);
  const flags = ["--faults", "disk", "--path", "f", "--fail-on", "medium", "--accept", "data_loss:disk:write:f:1"];
  const { success, findings } = await sweepIn(project, flags, "./tool");
  assert.deepEqual([success, findings.map(({ kind }) => kind)], [true, ["litter"]]);
  assert.ok([findings[0].id, ...findings[0].alike].every((id) => id.includes(":f:")), "--path aims at f alone");
});

Deno.test("a command with basic faults is not stuck on litter that it accepts", ON_LINUX, async () => {
  using project = withScript("mkdir lock && rmdir lock");
  assert.ok((await sweepIn(project, ["--faults", "signal", "--accept", "litter"], "./tool")).success);
});

Deno.test("a finding that does not come again says so", ON_LINUX, async () => {
  using project = withScript('cat f || { mkdir "$1" 2>/dev/null && exit 0; exit 1; }');
  const { findings: [finding] } = await sweepIn(project, ["--faults", "spawn"], "./tool", project.path("once"));
  assert.equal(finding.repeats, false);
  assertHas(finding.message, "it did not come again");
});
