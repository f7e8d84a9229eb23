import assert from "node:assert/strict";
import { assertFailed, assertHas, assertPassed } from "../support/assertions.ts";
import { suite, TempProject, tsTest } from "../support/project.ts";
import { configWith, ECHO } from "./support.ts";

const ONE_REPLY = `echo "my last words" >&2; read -r line; echo "$line"; read -r line`;

/** Each target's script, the kinds of its failure, and what the message must say. */
const BROKEN: Record<string, [string, string | string[], ...(string | RegExp)[]]> = {
  crash: [`${ONE_REPLY}; exit 3`, "error", `ended (exit code 3) without answering request 2 {"n":2}`],
  killed: [`${ONE_REPLY}; kill -KILL $$`, "error", "ended (killed by SIGKILL)"],
  quits: [`${ONE_REPLY}; exit 0`, "error", "ended (exit code 0) without answering"],
  half_line: [`${ONE_REPLY}; printf '{"n":'`, "error", `after half a line: "{\\"n\\":"`],
  blank_line: [`${ONE_REPLY}; echo; ${ECHO}`, "error", `not JSON: ""`],
  long_line: [`${ONE_REPLY}; head -c 34000000 /dev/zero | tr '\\0' x; ${ECHO}`, "error", "a line above 32 MB"],
  banner: [`echo "my last words" >&2; echo "Engine v1"; ${ECHO}`, "error", "Engine v1", "belongs on stderr"],
  json_banner: [
    `echo "my last words" >&2; echo '{"ready":true}'; ${ECHO}`,
    "error",
    /unasked[^]*is a banner.*\{"ready":true\}/,
  ],
  surplus: [`${ONE_REPLY}; echo "$line"; ${ECHO}; echo bye`, "error", `printed "bye\\n" unasked, by the end`],
  late_crash: [`${ONE_REPLY}; echo "$line"; ${ECHO}; exit 9`, "error", "failed (exit code 9) by the end of the test"],
};

const TWO_REQUESTS = `[[steps]]\nrequest = { n = 1 }\n[[steps]]\nrequest = { n = 2 }\n`;

const SWALLOW = `async run(ctx) {
  try {
    const session = ctx.session();
    for (const n of [1, 2, 3]) await session.request({ n }).catch(() => {});
  } catch {}
  return [];
}`;

Deno.test("a broken target fails clearly, with its stderr, and the others still run", async (t) => {
  const scripts = Object.fromEntries(Object.entries(BROKEN).map(([name, [script]]) => [name, script]));
  const config = configWith({ ...scripts, healthy: ECHO }) + `[targets.absent]\ncmd = ["./build/engine"]\n`;
  using project = new TempProject(suite(config, {
    "parity/test_talk.toml": TWO_REQUESTS,
    "parity/test_compared.toml": `targets = ["crash", "healthy", "absent"]\ncompare = true\n${TWO_REQUESTS}`,
    ...tsTest("test_swallow", `targets: ["crash", "banner", "absent", "healthy"], ${SWALLOW}`),
  }));
  const report = await project.report();
  for (const [name, [, kinds, ...words]] of Object.entries(BROKEN)) {
    await t.step(name, () => {
      assertFailed(report.test(`test_talk[${name}]`), kinds, `the target ${name} `, "| my last words", ...words);
    });
  }
  await t.step("cannot start", () => assertFailed(report.test("test_talk[absent]"), "spawn_error", "build/engine"));
  await t.step("the healthy one passes", () => {
    for (const stem of ["talk", "compared", "swallow"]) assertPassed(report.test(`test_${stem}[healthy]`));
  });
  await t.step("a comparison adds nothing to a crash", () => {
    assertFailed(report.test("test_compared[crash]"), "error");
    assertFailed(report.test("test_compared[absent]"), "spawn_error");
  });
  await t.step("catching the failure hides nothing", () => {
    assertFailed(report.test("test_swallow[crash]"), "error", "exit code 3");
    assertFailed(report.test("test_swallow[banner]"), "error", "Engine v1");
    assertFailed(report.test("test_swallow[absent]"), "spawn_error");
    assert.equal(report.test("test_swallow[crash]").problems.length, 1);
  });
  await t.step("the log has the requests and the stderr", () => {
    assertHas(project.read(".badguys/logs/test_talk[crash].log"), `> {"n":2}`, "my last words");
  });
});

Deno.test("a target that hangs is timed out and ended", async (t) => {
  const config = configWith({
    hang: `${ONE_REPLY}; sleep 60`,
    half_line: `${ONE_REPLY}; printf '{"n":'; sleep 60`,
    lingers: `${ECHO}; sleep 60`,
  });
  const forgetful = `async run(ctx) { const s = ctx.session(); await s.request({}); s.request({}); return []; }`;
  using project = new TempProject(suite(config, {
    "test_request.toml": `targets = ["hang", "half_line"]\n${TWO_REQUESTS}timeout_seconds = 1.5\n`,
    "test_whole.toml": `targets = ["hang"]\ntimeout_seconds = 1\n${TWO_REQUESTS}`,
    "test_eof.toml": `targets = ["lingers"]\n${TWO_REQUESTS}`,
    ...tsTest("test_forgetful", `targets: ["hang"], ${forgetful}`),
  }));
  const report = await project.report();
  await t.step("by the request's timeout", () => {
    assertFailed(report.test("test_request[hang]"), "timeout", "did not answer request 2", "| my last words");
    assertFailed(report.test("test_request[half_line]"), "timeout", "after half a line", "flush");
  });
  await t.step("by the test's timeout, with no blame for the signal", () => {
    assertFailed(report.test("test_whole[hang]"), "timeout", "the test timed out");
  });
  await t.step("one that only ignores the end of its stdin is stopped, and is no leak", () => {
    assertPassed(report.test("test_eof[lingers]"));
    assertHas(project.read(".badguys/logs/test_eof[lingers].log"), "did not exit when its stdin ended");
  });
  await t.step("a request that nothing awaits", () => {
    assertFailed(report.test("test_forgetful[hang]"), "error", "await every session.request");
  });
});

Deno.test("a target is under the guards of any command", async (t) => {
  using project = new TempProject();
  const config = configWith({
    leaks: `sleep 61 >/dev/null 2>&1 </dev/null & ${ECHO}`,
    sneaks: `decoy-deploy 2>/dev/null; ${ECHO}`,
    healthy: ECHO,
  }).replace("[safety]\n", `[safety]\nprohibit = ["decoy-deploy"]\n`);
  project.write({
    "bin/decoy-deploy": `#!/bin/sh\ntouch '${project.path("decoy-ran")}'\n`,
    ...suite(`${config}[targets.banned]\ncmd = ["bin/decoy-deploy"]\n`, { "parity/test_talk.toml": TWO_REQUESTS }),
  });
  const report = await project.report([], { env: { PATH: `${project.path("bin")}:${Deno.env.get("PATH")}` } });
  await t.step("leak", () => assertFailed(report.test("test_talk[leaks]"), "leak", "now ended", "sleep 61"));
  await t.step("prohibited", () => {
    assertFailed(report.test("test_talk[sneaks]"), "prohibited", "decoy-deploy");
    assertFailed(report.test("test_talk[banned]"), "prohibited", "decoy-deploy");
    assert.ok(!project.has("decoy-ran"));
  });
  assertPassed(report.test("test_talk[healthy]"));
});
