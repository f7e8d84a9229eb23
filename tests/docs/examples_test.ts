// A checker that passed everything would let the docs rot unseen.
import assert from "node:assert/strict";
import { runExamples } from "./examples.ts";
import { anchors, relativeLinks } from "./markdown.ts";

const block = (language: string, text: string) => "```" + `${language}\n${text}\n` + "```\n";
const test = (name: string, program: string) =>
  block("toml", `# badguys/tests/${name}.toml\nsteps = [{ argv = ["${program}"] }]`);

Deno.test("a page with a wrong example is rejected", async (t) => {
  const wrong: Record<string, [string, RegExp]> = {
    "other output": [block("console", "$ echo one\ntwo"), /page:1: `echo one` did not print/],
    "another order": [block("console", "$ echo one; echo two\ntwo\none"), /did not print/],
    "a silent failure": [block("console", "$ false"), /exited with code 1/],
    "an unknown config key": [block("toml", "[suite]\nwork_dir = 'repo'"), /work_dir/],
    "a failing test": [test("test_x", "false"), /test_x/],
    "a passing test that should fail": [test("test_x_fails", "true"), /test_x_fails/],
    "a broken test": [block("toml", "# badguys/tests/test_x.toml\nstep = []"), /did not run/],
  };
  for (const [name, [page, message]] of Object.entries(wrong)) {
    await t.step(name, () => assert.rejects(runExamples(page, "page"), message));
  }
});

Deno.test("a page with right examples is accepted", async () => {
  const page = [
    block("sh", '# bin/tool\n#!/bin/sh\necho "pid $$ took 1.5s in $PWD"; echo more; echo the end'),
    block("console", "$ bin/tool\npid 7 took 0.02s in /tmp/x\n...\nthe ..."),
    block("sh", "exit 1"),
    test("test_x", "true"),
    test("test_x_fails", "false"),
  ];
  assert.deepEqual(await runExamples(page.join("\n"), "page"), []);
});

Deno.test("links and headings are found in prose only", () => {
  const page = "# The `--jobs` flag\n[a](a.md#b) [c](https://example.invalid) `[d](d.md)`\n" +
    block("sh", "# [e](e.md)");
  assert.deepEqual([relativeLinks(page), anchors(page)], [["a.md#b"], ["the---jobs-flag"]]);
});
