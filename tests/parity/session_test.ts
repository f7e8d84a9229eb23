import assert from "node:assert/strict";
import { assertFailed, assertPassed } from "../support/assertions.ts";
import { suite, TempProject, tsTest } from "../support/project.ts";
import { configWith, ECHO } from "./support.ts";

const code = (name: string, body: string, fields = "") =>
  tsTest(name, `${fields} async run(ctx) { ${body}; return []; }`, `import assert from "node:assert/strict";`);

const exchange = (request: string, reply: string) => `[[steps]]\nrequest = ${request}\nreply = ${reply}\n`;

Deno.test("sessions", async (t) => {
  const counter = `n=0; while read -r line; do n=$((n + 1)); printf '{"n":%s}\\r\\n' $n; done`;
  const pieces = `while read -r line; do printf '"\\303'; sleep 0.05; printf '\\251"\\n'; done`;
  const [echo, counting] = [`targets = ["echo"]\n`, `targets = ["counter"]\n`];
  const onEcho = `targets: ["echo"],`;
  using project = new TempProject(suite(configWith({ echo: ECHO, counter, pieces }), {
    "test_subset.toml": echo + exchange(`{ a = 1, b = { c = [{ d = 2, e = 3 }] } }`, `{ b = { c = [{ d = 2 }] } }`),
    "test_wrong.toml": echo + exchange(`{ b = { c = [{ d = 2 }] } }`, `{ b = { c = [{ d = 3 }] } }`),
    "test_missing.toml": echo + exchange(`{ a = 1 }`, `{ b = false }`),
    "test_longer.toml": echo + exchange(`{ list = [1, 2] }`, `{ list = [1] }`),
    "test_type.toml": echo + exchange(`{ a = 1 }`, `{ a = "1" }`),
    "test_shared.toml": counting + exchange("{}", "{ n = 1 }") + exchange("{}", "{ n = 2 }"),
    "test_pieces.toml": `targets = ["pieces"]\n${exchange("{}", `"é"`)}`,
    "test_no_target.toml": exchange("{}", "{}"),
    ...code(
      "test_queue",
      `const session = ctx.session(), sent = [null, 0, "a\\nb", { big: "x".repeat(200_000) }, [false]];
      assert.deepEqual(await Promise.all(sent.map((message) => session.request(message))), sent);
      assert.deepEqual(ctx.target, { name: "echo", cmd: ["sh", "-c", ${JSON.stringify(ECHO)}] })`,
      onEcho,
    ),
    ...code(
      "test_two",
      `const [a, b] = [ctx.session(), ctx.session()];
      assert.deepEqual([await a.request({}), await a.request({}), await b.request({})], [{ n: 1 }, { n: 2 }, { n: 1 }]);
      ctx.cleanup(async () => assert.deepEqual(await a.request({}), { n: 3 }))`,
      `targets: ["counter"],`,
    ),
    ...code("test_misuse", `await ctx.session().request({}, { timeout: 1 })`, onEcho),
    ...code("test_unset", `await ctx.session().internalState()`, `${onEcho} tags: ["implementation"],`),
  }));
  const report = await project.report();
  await t.step("a reply need only hold what the step names", () => assertPassed(report.test("test_subset[echo]")));
  await t.step("a wrong reply is shown by its first field", () => {
    assertFailed(report.test("test_wrong[echo]"), "assertion", "reply.b.c[0].d = 3", "reply.b.c[0].d = 2");
    assertFailed(report.test("test_missing[echo]"), "assertion", "no reply.b");
    assertFailed(report.test("test_longer[echo]"), "assertion", "reply.list[1] = 2");
    assertFailed(report.test("test_type[echo]"), "assertion", `reply.a = "1"`);
  });
  await t.step("request steps share one process", () => assertPassed(report.test("test_shared[counter]")));
  await t.step("a reply may come in pieces", () => assertPassed(report.test("test_pieces[pieces]")));
  await t.step("requests made at once keep their order", () => assertPassed(report.test("test_queue[echo]")));
  await t.step("each session is a process, open until after cleanup", () => {
    assertPassed(report.test("test_two[counter]"));
  });
  await t.step("misuse says what to do", () => {
    assertFailed(report.test("test_no_target"), "error", "no target to talk to", `targets = "all"`);
    assertFailed(report.test("test_misuse[echo]"), "error", "timeoutSeconds");
    assertFailed(report.test("test_unset[echo]"), "error", "has no internal_state_request");
  });
});

Deno.test("internal state is for implementation tests alone", async (t) => {
  using project = new TempProject();
  const spy = `while read -r line; do echo "$BADGUYS_TEST" >> '${project.path("heard")}'; echo "$line"; done`;
  const secret = `{ action: "peek" }`;
  const refused = {
    ...code("parity/test_method", `await ctx.session().internalState()`),
    ...code("parity/test_caught", `await ctx.session().internalState().catch(() => {})`),
    ...code("parity/test_by_hand", `await ctx.session().request({ id: 1, ...${secret} }).catch(() => {})`),
    ...code("parity/test_batch", `await ctx.session().request([${secret}]).catch(() => {})`),
    ...code("parity/test_then_skip", `await ctx.session().internalState().catch(() => ctx.skip("never mind"))`),
    ...code("parity/test_cleanup", `const s = ctx.session(); ctx.cleanup(() => s.internalState().catch(() => {}))`),
    ...code("parity/test_tagged", `await ctx.session().internalState()`, `tags: ["implementation"],`),
    ...code("test_untagged", `await ctx.session().internalState()`, `targets: "all",`),
    ...code(
      "parity/test_runner",
      `await ctx.runner.run(ctx.target.cmd, { stdin: JSON.stringify(${secret}, null, 2) }).catch(() => {})`,
    ),
    "parity/test_step.toml": `[[steps]]\nrequest = { action = "peek" }\n`,
    "parity/test_stdin.toml": `[[steps]]\nargv = ["{{target}}"]\nstdin = """{}\n{ "action" : "peek" }\n"""\n`,
  };
  const allowed = {
    ...code("implementation/test_asks", `assert.deepEqual(await ctx.session().internalState(), ${secret})`),
    ...code("test_by_tag", `await ctx.session().request(${secret})`, `targets: "all", tags: ["implementation"],`),
    "parity/test_mention.toml": `[[steps]]\nrequest = { action = "say", text = "peek" }\n`,
  };
  const config = configWith({ spy }, `internal_state_request = { action = "peek" }`);
  project.write(suite(config, { ...refused, ...allowed }));
  const report = await project.report();
  const namesOf = (files: object) => Object.keys(files).map((path) => `${path.match(/test_\w+/)}[spy]`);
  for (const name of namesOf(refused)) {
    await t.step(name, () => assertFailed(report.test(name), "parity", "only implementation tests may see"));
  }
  for (const name of namesOf(allowed)) await t.step(name, () => assertPassed(report.test(name)));
  await t.step("a refused request never reaches the target", () => {
    assert.deepEqual(project.read("heard").trim().split("\n").sort(), namesOf(allowed).sort());
  });
});
