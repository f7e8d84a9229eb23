import assert from "node:assert/strict";
import { assertExit } from "../support/assertions.ts";
import { QUICK, script } from "../support/cases.ts";
import { CLI, start, suite, TempProject } from "../support/project.ts";
import { hasPrograms, IS_LINUX } from "./support.ts";

Deno.test("too few open files give a cause and a fix, and no stack trace", async () => {
  const tests = Object.fromEntries(Array.from({ length: 16 }, (_, index) => [`test_${index}.toml`, script("sleep 1")]));
  using project = new TempProject(suite(QUICK, tests));
  const limited = ["sh", "-c", 'ulimit -n 40; exec "$@"', "-"];
  const { code, stdout, stderr } = await start([...limited, ...CLI, "-j16"], project.root).finished;

  assert.notEqual(code, 0);
  assert.match(stdout + stderr, /too few files may be open[^]*ulimit -n/);
  assert.doesNotMatch(stdout + stderr, /^\s+at /m);
});

const CHECK = "grep NoNewPrivs:.0 /proc/self/status";
const mayGainPrivileges = IS_LINUX && (await start(["sh", "-c", CHECK], "/").finished).code === 0;

Deno.test("where seccomp is refused, tests may still use sudo", {
  ignore: !mayGainPrivileges || !hasPrograms("strace"),
}, async () => {
  using project = new TempProject(suite("", { "test_a.toml": script(CHECK) }));
  const refusing = ["strace", "-f", "-o", "/dev/null", "-e", "trace=seccomp", "-e", "inject=seccomp:error=ENOSYS"];
  assertExit(await start([...refusing, ...CLI], project.root).finished, 0, "seccomp", "1 passed");
});
