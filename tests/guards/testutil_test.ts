import assert from "node:assert/strict";
import { assertHas } from "../support/assertions.ts";
import { ROOT, start, TempProject } from "../support/project.ts";
import { denoDir, FAKE_GT, HAS_PS, pathOf, Sleeper } from "./support.ts";

Deno.test("testutil works under plain deno test, with no config and no FFI", { ignore: !HAS_PS }, async () => {
  const [leftover, slow] = [new Sleeper(), new Sleeper()];
  using project = new TempProject({
    "bin/gt": FAKE_GT,
    "bin/decoy": "#!/bin/sh\n: >ran\n",
    "home/mine": "furiosa\n",
    "plain_test.ts": `
      import assert from "node:assert/strict";
      import { assertNoAgent, gastownRig, ProhibitedCommandError, requiresEnv, SafeRunner }
        from ${JSON.stringify(`${ROOT}/testutil/mod.ts`)};

      Deno.test("runs", async () => {
        using runner = new SafeRunner({ env: { WHO: "nux" } });
        const result = await runner.run(["sh", "-c", "cat; echo $WHO >&2; exit 3"], { stdin: "in" });
        assert.deepEqual(result, { code: 3, signal: null, stdout: "in", stderr: "nux\\n" });
      });
      Deno.test("swallows", async () => {
        using runner = new SafeRunner({ prohibit: ["decoy"] });
        await assert.rejects(runner.run(["env", "decoy"]), ProhibitedCommandError);
      });
      Deno.test("preset", async () => {
        await using runner = new SafeRunner();
        await runner.run(["gt", "convoy", "x"]).catch(() => {});
      });
      Deno.test("leaves", async () => {
        using runner = new SafeRunner();
        await runner.run(["sh", "-c", "${leftover.command} >&- 2>&- &"]);
      });
      Deno.test("times out", async () => {
        using runner = new SafeRunner({ timeoutSeconds: 0.2 });
        await assert.rejects(runner.run(["sh", "-c", "${slow.command}; :"], { timeoutSeconds: undefined }), /timed out/);
      });
      Deno.test("agent", async () => {
        using runner = new SafeRunner();
        await assertNoAgent(runner, gastownRig("mine"));
      });
      Deno.test(requiresEnv("gated", { DECOY_RIG: "start one" }), () => assert.fail());
      Deno.test(requiresEnv("ungated", { HOME: "log in" }), () => {});
    `,
  });
  const flags = ["--no-config", "--no-check", "--no-prompt", "--allow-read", "--allow-run", "--allow-env"];
  const env = { ...pathOf(project), HOME: project.path("home"), DENO_DIR: await denoDir(), NO_COLOR: "1" };
  const { code, output } = await start([Deno.execPath(), "test", ...flags], project.root, { env }).finished;
  assertHas(
    output,
    ...["runs", "leaves", "times out", "ungated"].map((name) => `${name} ... ok`),
    ...["swallows", "preset", "agent"].map((name) => `${name} ... FAILED`),
    "gated (DECOY_RIG not set — start one) ... ignored",
    "ProhibitedCommandError: a prohibited command was blocked: env decoy",
    `rule "gt convoy" (preset gastown)`,
    "furiosa",
  );
  assert.equal(code, 1);
  assert.ok(!project.has("ran") && project.has("home/mine.stopped"));
  assert.deepEqual([...leftover.pids, ...slow.pids], []);
});
