// The wrapped command cannot tell that it is wrapped, and a command line that is wrong says why.
import assert from "node:assert/strict";
import { shellLine } from "../../lib/base/text.ts";
import { LAUNCHER_PRELUDE } from "../../packaging/launcher.ts";
import { HAS_KERNEL_GUARD, Sleeper, UNDER_LISTENER } from "../guards/support.ts";
import { assertExit, assertHas } from "../support/assertions.ts";
import { CLI, start } from "../support/project.ts";
import { ExecProject, kindsOf } from "./support.ts";

const ignore = !HAS_KERNEL_GUARD;

Deno.test("the command keeps all that it would have had", { ignore }, async () => {
  const show = `echo "$0 $# [$1] [$2]" | od -c; pwd; od -c; cat <&7; umask; printf 'raw\\377\\r' >&2; ulimit -n
env | grep -av -e '^_=' -e ^DENO_DIR= | sort; sed -n 's/^Sig\\(Ign\\|Blk\\):.*\\(.......\\)$/\\2/p' /proc/self/status; exit 7`;
  using project = new ExecProject({ "sub/show": `#!/bin/sh\n${show}\n`, "seven": "7\n" });

  const run = (prefix: string) => {
    const scene = `umask 027; ulimit -Sn 900; trap '' USR2; export ODD="$(printf 'a\\377\\nb')"`;
    const line = `${scene}; printf 'in\\0' | ${prefix} ./show '' "--help x$ODD" 7<../seven`;
    return start(["sh", "-c", line], project.path("sub")).finished;
  };
  const [bare, wrapped] = await Promise.all([run(""), run(shellLine([...CLI, "exec", "--"]))]);

  assert.equal(bare.code, 7, bare.output);
  assert.deepEqual(wrapped, bare);
});

Deno.test("the exit code is the command's own, and the reports agree with it", { ignore }, async () => {
  using project = new ExecProject();
  const quiet = await project.script("true", ["--junit", "out/junit.xml"]);
  assert.deepEqual([quiet.code, quiet.output, quiet.schema_version, quiet.success], [0, "", 1, true]);
  assertHas(project.read("out/junit.xml"), `tests="0" failures="0"`);

  const killed = await project.script("claude '<a>'; claude b; kill -KILL $$", ["--junit", "out/junit.xml"]);
  assert.deepEqual([killed.code, killed.exit_code, killed.success, killed.stdout], [137, 137, false, ""]);
  assertHas(project.read("out/junit.xml"), `tests="2" failures="2"`, "&lt;a&gt;", `"the command (prohibited) 2"`);
});

Deno.test("a timeout ends everything, and an expected daemon is no leak", { ignore }, async () => {
  using project = new ExecProject();
  const sleeper = new Sleeper();

  // It ignores SIGTERM from its start, as a launcher would say. A `trap` might come too late.
  const late = await project.script(sleeper.command, ["--timeout", "0.2"], { env: { BADGUYS_IGNORED_SIGNALS: "15" } });
  assert.deepEqual([late.code, kindsOf(late)], [137, ["timeout"]]);

  const daemon = await project.script(`${sleeper.command} & ${sleeper.untilAsleep}`, ["--expect-daemon", "sleep"]);
  assert.deepEqual([daemon.code, daemon.output, sleeper.pids], [0, "", []]);
});

Deno.test("the flags that a leak names cover all that leaked", { ignore }, async () => {
  const [inShell, inScript] = [new Sleeper(), new Sleeper()];
  using project = new ExecProject({ "serve.sh": `#!/bin/sh\n${inScript.command}; true\n` });
  const script = `bash -c '${inShell.command}; true' & ./serve.sh & ${inShell.untilAsleep}; ${inScript.untilAsleep}`;

  const leaked = await project.script(script);
  const names = [...leaked.stderr.matchAll(/--expect-daemon (\S+)/g)].map(([, name]) => name).sort();
  assert.deepEqual([kindsOf(leaked), names], [["leak"], ["bash", "serve"]]);

  const allowed = await project.script(script, names.flatMap((name) => ["--expect-daemon", name]));
  assert.deepEqual([allowed.code, allowed.output, inShell.pids, inScript.pids], [0, "", [], []]);
});

Deno.test(
  "NODE_OPTIONS reaches the command, and loads nothing into the process that guards it",
  { ignore },
  async () => {
    using project = new ExecProject({
      "preload.cjs": `console.log("loaded by", Deno.args[0]);\n`,
      "launcher": `#!/bin/sh\n${LAUNCHER_PRELUDE}exec ${shellLine(CLI)} "$@"\n`,
    });
    const NODE_OPTIONS = `--require ${project.path("preload.cjs")}`;

    const report = await project.script("env | grep NODE_OPTIONS=[-]", [], { env: { NODE_OPTIONS } });
    // The front has loaded it before any of badguys could step in.
    assert.equal(report.output.replace("loaded by exec\n", ""), `NODE_OPTIONS=${NODE_OPTIONS}\n`);

    const argv = ["./launcher", "exec", "--", "sh", "-c", "env | grep NODE_OPTIONS=[-]"];
    const launched = await start(argv, project.root, { env: { NODE_OPTIONS } }).finished;
    assert.equal(launched.output, `NODE_OPTIONS=${NODE_OPTIONS}\n`);
  },
);

Deno.test("a command that cannot start, and a bad command line, say what to do", async () => {
  using project = new ExecProject({ "plain": "echo hi\n", "stale.json": "{}", "foreign": "\0\ntouch ran\n" });
  Deno.chmodSync(project.path("foreign"), 0o755);
  const cases = [
    [["--", "no-such-program"], 127, "not found on PATH", "Nothing ran"],
    [["--", "./plain"], 126, "chmod +x"],
    [["--", "./foreign"], 126, "Exec format error", "built for this machine"],
    [["--", "claude", "-p"], 1, "prohibited: a prohibited command was blocked: claude -p"],
    [["touch", "ran"], 2, "badguys exec -- touch ran"],
    [["--prohibit", "git", "touch", "--", "ran"], 2, "quote a rule"],
    [["--report", "stale.json", "--prohibit", "rm *", "--", "touch", "ran"], 2, "--prohibit 'rm *'", "not started"],
    [["--connect", "db", "--", "touch", "ran"], 2, "--connect db", "is not an address"],
    [["--report", "r", "--junit", "./r", "--", "touch", "ran"], 2, "both name"],
    [["--report", "plain/x", "--", "touch", "ran"], 1, "cannot write the report"],
  ];

  await Promise.all(cases.map(async ([args, code, ...wanted]) => {
    const ran = await project.run(["exec", ...args], { env: project.env });
    assertExit(ran, code, ...wanted);
    assert.equal(ran.stdout, "");
    assert.doesNotMatch(ran.stderr, /DECOY/);
  }));
  assert.deepEqual([project.has("ran"), project.has("stale.json")], [false, false]);
});

Deno.test("without the kernel guard it says what is protected, and protects that", { ignore }, async () => {
  using project = new ExecProject({ "tracked": "old\n", "bin/aider": "#!/bin/sh\necho own mock\n" });
  await project.commitAll();
  const sleeper = new Sleeper();
  const script = `:\nexport PYTEST_CURRENT_TEST='t.py::a (call)'
claude -p; aider; echo new >tracked; ${sleeper.command} & ${sleeper.untilAsleep}`;

  const env = { PATH: `${project.path("bin")}:${project.env.PATH}` };
  const ran = await start([...UNDER_LISTENER, ...CLI, "exec", "--", "sh", "-c", script], project.root, { env })
    .finished;

  assertExit(ran, 1, "no kernel guard", "NOT protected", "own mock", "--- FAIL: t.py::a", "blocked: claude -p");
  assertHas(ran.stderr, `left running (now ended)`, /breach: tracked changed .* not prevented/);
  assert.doesNotMatch(ran.output, /DECOY/);
  assert.deepEqual(sleeper.pids, []);
});

Deno.test("badguys runs below exec under both sets of guards, and exec is refused in a test", { ignore }, async () => {
  const inner = shellLine(CLI);
  using project = new ExecProject({
    "badguys/tests/test_stub.toml": `stubs.claude = { stdout = "hi" }\n[[steps]]\nargv = ["claude"]\nstdout = "hi"\n`,
    "badguys/tests/test_exec.toml": `[[steps]]\nargv = ${JSON.stringify([...CLI, "exec", "--", "true"])}
expect_rc = 1\nstderr = "cannot be nested"\n`,
  });

  const report = await project.script(`${inner} && ${inner} exec -- sh -c ':\n"$OUTSIDE/bin/claude" by-path'`);
  assertHas(report.output, "2 passed", "another seccomp listener", "NOT protected");
  assert.deepEqual(kindsOf(report), ["prohibited"], report.output);
  assert.doesNotMatch(report.output, /DECOY/);
});
