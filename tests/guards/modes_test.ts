import assert from "node:assert/strict";
import { assertExit } from "../support/assertions.ts";
import { bundleFolder, denoArgsFor } from "../support/bundled_cli.ts";
import { CLI, ROOT, start, suite, TempProject } from "../support/project.ts";
import {
  commandTest,
  configFor,
  DAEMONIZE,
  HAS_KERNEL_GUARD,
  hasPrograms,
  IS_LINUX,
  pathOf,
  shellTest,
  Sleeper,
  testInBothModes,
  UNDER_LISTENER,
} from "./support.ts";

const RULES = `prohibit = ["decoy"]`;
const NOBODY = 65534;

function projectWithDecoy(): TempProject {
  const project = new TempProject();
  project.write({ "bin/decoy": `#!/bin/sh\n: >${project.path("ran")}\n`, "bin/daemonize": DAEMONIZE });
  return project;
}

Deno.test("below another seccomp listener", { ignore: !HAS_KERNEL_GUARD }, async (t) => {
  using project = projectWithDecoy();
  const run = (mode: "auto" | "kernel") => {
    project.write(suite(configFor(mode, RULES), {
      "test_decoy.toml": shellTest("true; decoy; true"),
      "test_plain.toml": commandTest(["touch", project.path("started")]),
    }));
    return start([...UNDER_LISTENER, ...CLI], project.root, { env: pathOf(project) }).finished;
  };
  await t.step("kernel mode refuses to run", async () => {
    assertExit(await run("kernel"), 1, `safety.mode is "kernel"`, "another seccomp listener", "fix:");
    assert.ok(!project.has("started") && !project.has(".badguys/lock"));
  });
  await t.step("auto mode falls back to shims, and says so", async () => {
    const said = [/portable mode.*another seccomp listener/, "was blocked: decoy", "1 passed, 1 failed"];
    assertExit(await run("auto"), 1, ...said);
    assert.ok(project.has("started") && !project.has("ran"));
  });
});

/** Runs the CLI as an ordinary user. Root first copies Deno and the bundle to where `nobody` can read them. */
async function runUnprivileged(project: TempProject) {
  if (Deno.uid() !== 0) return await project.run([], { env: pathOf(project) });
  const copy = `set -e
    mkdir tool home
    cp "$2"/*.js "$2"/*.json tool
    chown -R ${NOBODY}:${NOBODY} ..
    ln "$1" tool/deno 2>/dev/null || cp "$1" tool/deno`;
  assertExit(
    await start(["sh", "-c", copy, "sh", Deno.execPath(), await bundleFolder(ROOT)], project.root).finished,
    0,
  );
  const { code, signal, ...streams } = await new Deno.Command(project.path("tool/deno"), {
    args: denoArgsFor(project.path("tool")),
    cwd: project.root,
    uid: NOBODY,
    gid: NOBODY,
    clearEnv: true,
    env: { ...pathOf(project), HOME: project.path("home"), DENO_DIR: project.path("tool/cache") },
  }).output();
  const [stdout, stderr] = [streams.stdout, streams.stderr].map((bytes) => new TextDecoder().decode(bytes));
  return { code, signal, stdout, stderr, output: stdout + stderr };
}

testInBothModes("the guards hold for an ordinary user", async (mode) => {
  using project = projectWithDecoy();
  const sleeper = new Sleeper();
  const decoy = mode === "kernel" ? `env -i ${project.path("bin/decoy")}` : "decoy";
  const daemon = IS_LINUX && hasPrograms("perl") ? `env -i ${project.path("bin/daemonize")}` : "";
  // A process that asks to hide its memory (PR_SET_DUMPABLE), as gpg-agent does, is still judged by the rules.
  const hiding = `import ctypes, os; ctypes.CDLL(None).prctl(4, 0); os.system("${project.path("bin/decoy")}")`;
  const triesHiding = mode === "kernel" && hasPrograms("python3");
  project.write(suite(configFor(mode, RULES), {
    "test_user.toml": shellTest(`test "$(id -u)" != 0 && mkdir -p a/b && chmod 0 a/b a`),
    "test_decoy.toml": shellTest(`true; ${decoy}; true`),
    "test_daemon.toml": shellTest(`${daemon} ${sleeper.command} >&- 2>&- &`),
    ...triesHiding && { "test_hiding.toml": commandTest(["python3", "-c", hiding]) },
  }));
  const said = [
    "--- PASS: test_user",
    "was blocked:",
    "left running (now ended)",
    ...triesHiding ? [/FAIL: test_hiding.*\n.*\n\s+prohibited:/] : [],
  ];
  assertExit(await runUnprivileged(project), 1, ...said, "1 passed");
  assert.ok(!project.has("ran"));
  assert.deepEqual(sleeper.pids, []);
});
