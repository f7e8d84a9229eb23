import assert from "node:assert/strict";
import { assertExit, assertFailed, assertHas, assertPassed } from "../support/assertions.ts";
import { CLI, start, suite, TempProject, tsTest } from "../support/project.ts";
import { listTests } from "../support/without_lanes.ts";
import { configWith, ECHO } from "./support.ts";

/** Two targets that each print a file, which a test writes first. */
const READERS = configWith({ old: "cat old", new: "cat new" });
const RUN = `[[steps]]\nargv = ["{{target}}"]\n`;

function printing(old: string, rewritten: string, head = ""): string {
  const write = (name: string, text: string) => `[[steps]]\nwrite = "${name}"\ncontent = ${JSON.stringify(text)}\n`;
  return `compare = true\n${head}\n${write("old", old)}${write("new", rewritten)}${RUN}`;
}

Deno.test("commands are compared across targets", async (t) => {
  const plan = (steps: string) => `compare: true, run: (ctx) => (${steps})`;
  using project = new TempProject(suite(READERS, {
    "parity/test_text.toml": printing("a\nb\n", "a\nc\n"),
    "parity/test_masked.toml": printing("in {{scratch}}\n", "in {{scratch}}\n"),
    "parity/test_ignored.toml": printing(`{"ms":1,"x":1.0}`, `{"ms":9,"x":1.04}`, `ignore = ["ms"]\ntolerance = 0.05`),
    "parity/test_own_check.toml": `${printing("bad", "good")}stdout = "good"\n`,
    ...tsTest("parity/test_nothing", plan("[]")),
    ...tsTest("parity/test_elsewhere", plan(`[{ argv: ["true"] }]`)),
    ...tsTest("parity/test_extra", plan(`Array(ctx.target.name === "new" ? 2 : 1).fill({ argv: ["true"] })`)),
    ...tsTest("parity/test_stderr", plan(`[{ argv: ["sh", "-c", "echo $0 >&2", ctx.target.name] }]`)),
    ...tsTest(
      "parity/test_runner",
      `compare: true, async run(ctx) { await ctx.runner.run(["test", ctx.target.name, "=", "old"]); return []; }`,
    ),
  }));
  const report = await project.report();
  await t.step("a difference names the step, and text gets a diff", () => {
    assertPassed(report.test("test_text[old]"));
    assertFailed(report.test("test_text[new]"), "parity", "first in stdout at step 3 of 3", /-b\n.*\+c/);
    assertFailed(report.test("test_runner[new]"), "parity", "exit_code = 0 (old)", "exit_code = 1 (new)");
  });
  await t.step("scratch paths, stderr, ignored fields and near numbers may differ", () => {
    for (const stem of ["masked", "stderr", "ignored"]) assertPassed(report.test(`test_${stem}[new]`));
  });
  await t.step("the target that passed its own checks is the reference", () => {
    assertFailed(report.test("test_own_check[old]"), ["assertion", "parity"], "old differs from new");
    assertPassed(report.test("test_own_check[new]"));
  });
  await t.step("a step that only one took", () => {
    assertFailed(report.test("test_extra[new]"), "parity", "only new got to step 2 of 2");
  });
  await t.step("comparing nothing is no pass", () => {
    for (const name of ["old", "new"]) assertFailed(report.test(`test_nothing[${name}]`), "error", "nothing was comp");
    assertFailed(report.test("test_elsewhere[new]"), "error", "never used its target", "ctx.target.cmd");
  });
});

Deno.test("sessions are compared across targets", async (t) => {
  const replying = (reply: string) => `while read -r line; do echo '${reply}'; done`;
  const config = configWith({
    old: replying(`{"ms":1,"x":0.3,"hash":9007199254740992}`),
    new: replying(`{"hash":9007199254740992,"x":0.30000001,"ms":2}`),
    odd: replying(`{"ms":1,"x":0.3,"hash":9007199254740993}`),
    loud: `${ECHO}; echo unsaved >&2`,
    quiet: ECHO,
  });
  const [three, two] = [`targets = ["old", "new", "odd"]`, `targets = ["loud", "quiet"]`];
  const known = `known_differences = [{ target = "quiet", field = "stderr", reason = "why" }]`;
  const test = (...head: string[]) => `${head.join("\n")}\n[[steps]]\nrequest = {}\n`;
  using project = new TempProject(suite(config, {
    "parity/test_strict.toml": test(three, "compare = true"),
    "parity/test_lenient.toml": test(three, "compare = true", `ignore = ["ms"]`, "tolerance = 1e-6"),
    "parity/test_all.toml": test(two, `compare = "all"`),
    "parity/test_known.toml": test(two, `compare = ["stderr"]`, known),
    "parity/test_noted.toml": test(two, "compare = true"),
  }));
  const report = await project.report();
  await t.step("by their replies, on three targets", () => {
    assertFailed(report.test("test_strict[new]"), "parity", "first in reply.ms at step 1 of 1, request 1 {}");
    assertPassed(report.test("test_lenient[new]"));
    assertFailed(report.test("test_lenient[odd]"), "parity", "reply.hash", "9007199254740993");
  });
  await t.step("by their stderr", () => {
    assertFailed(report.test("test_all[quiet]"), "parity", "at the end of session 1", `stderr = "unsaved\\n" (loud)`);
    assertPassed(report.test("test_known[quiet]"));
    assertPassed(report.test("test_noted[quiet]"));
    assertHas(report.test("test_noted[quiet]").notes![0], "in stderr at the end of session 1");
  });
});

Deno.test("a comparison stays whole under narrowing", async (t) => {
  const cases = `cases = { same = { text = "a" }, b = { text = "b" }, bb = { text = "a" } }`;
  using project = new TempProject(suite(READERS, { "parity/test_x.toml": printing("a", "{{text}}", cases) }));
  const pair = (name: string) => [`test_x[old][${name}]`, `test_x[new][${name}]`];
  const namesIn = async (...args: string[]) => (await project.report(args)).tests.map(({ name }) => name);
  const listed = async (...args: string[]) => (await listTests(project, args)).names;
  const first = await project.run();
  await t.step("each case is compared by itself", () => {
    assertExit(first, 1, "--- FAIL: test_x[new][b] ", "5 passed, 1 failed");
  });
  await t.step("--last-failed", async () => assert.deepEqual(await namesIn("--last-failed"), pair("b")));
  await t.step("--shard", async () => {
    assert.deepEqual(await listed("--shard", "1/2"), [...pair("same"), ...pair("bb")]);
    assert.deepEqual(await namesIn("--shard", "2/2"), pair("b"));
  });
  await t.step("the printed rerun command", async () => {
    const args = first.stdout.match(/rerun: .*? (badguys\/tests\/.*)/)?.[1];
    const again = await start(["sh", "-c", `"$@" ${args}`, "sh", ...CLI], project.root).finished;
    assertExit(again, 1, "new differs from old", "1 passed, 1 failed");
  });
  await t.step("one target alone says that it was not compared", async () => {
    assertExit(await project.run(["--target", "new"]), 0, "note: not compared", "3 passed");
    assertExit(await project.run(["--target", "new", "-q"]), 0, "warning: nothing was compared", "3 passed");
    assert.deepEqual(await listed("--last-failed"), pair("b"));
  });
});
