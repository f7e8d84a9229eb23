import assert from "node:assert/strict";
import { assertExit, assertFailed, assertHas, assertPassed } from "../support/assertions.ts";
import { PASSING, QUICK } from "../support/cases.ts";
import { suite, TempProject } from "../support/project.ts";
import { checkVerdicts, filesOf, sh, type Table } from "../support/tables.ts";
import { assertRefused } from "../support/without_lanes.ts";
import { FENCED, hidden, NEEDS_GUARD } from "./support.ts";

function touching(name: string, mode?: string): Record<string, string> {
  const top = mode ? `fence.mode = "${mode}"\n` : "";
  return { [`test_${name}.toml`]: top + hidden(`touch "{{repo_root}}/${name}"`) };
}

Deno.test("a test's mode beats the config's, and --fence beats both", NEEDS_GUARD, async () => {
  const tests = { ...touching("plain"), ...touching("blocked", "block"), ...touching("noted", "report") };
  using project = new TempProject(suite(QUICK, tests));
  const made = () => ["plain", "blocked", "noted"].filter((name) => project.has(name));

  const mixed = await project.report();
  assertExit(mixed, 1, "the fence is off");
  assertPassed(mixed.test("test_plain"));
  assertFailed(mixed.test("test_blocked"), "breach");
  assertPassed(mixed.test("test_noted"));
  assertHas(mixed.test("test_noted").notes.join(), "let through an attempt to create", `write = ["noted"]`);
  assert.deepEqual(made(), ["plain", "noted"]);

  const blocking = await project.run(["--fence", "block"]);
  assertExit(blocking, 1, "0 passed, 3 failed", /rerun: .*--fence block/);
  assert.doesNotMatch(blocking.output, /fence is off/);

  const off = await project.run(["--fence", "off"]);
  assertExit(off, 0);
  assert.equal(off.stderr, "");
  assert.equal(made().length, 3);
  assert.equal((await project.run(["-q", "-k", "plain"])).stderr, "");
});

Deno.test("without the kernel guard, the run says so and checks the repo afterwards", async (t) => {
  const inRepo = (script: string, top = "") => top + sh(`cd "{{repo_root}}"; ${script}`);
  const table: Table = {
    a_tracked_file: [inRepo("echo x >> tracked"), "breach", "tracked changed", "not prevented"],
    b_innocent: [inRepo("git status; touch untracked")],
    c_ref: [inRepo("git tag v1"), "breach", ".git/refs/tags/v1"],
    d_config: [inRepo("git config a.b c"), "breach", ".git/config"],
    e_hook: [inRepo("mkdir -p .git/hooks; touch .git/hooks/pre-push"), "breach", "pre-push"],
    f_allowed: [inRepo("echo x >> tracked", `fence.write = ["track*"]\n`)],
    g_noted: [inRepo("rm tracked", `fence.mode = "report"\n`)],
    h_commit: [inRepo("git commit -qam more", "makes_commit = true\n")],
    i_innocent: [PASSING],
  };
  using project = new TempProject({ tracked: "", ...suite(`safety.mode = "portable"\n${FENCED}`, filesOf(table)) });
  await project.commitAll();

  const report = await project.report();
  assertExit(report, 1, "the fence cannot block");
  await checkVerdicts(t, report, table);
  assertHas(report.test("test_g_noted").notes.join(), "tracked changed");
});

Deno.test("the fence holds in a sweep, a parity session and an audit", NEEDS_GUARD, async () => {
  using project = new TempProject({ decoy: "" });
  const damage = `rm -f '${project.path("decoy")}' 2>/dev/null`;
  project.write({
    "tool": `#!/bin/sh\n${damage}\necho "Usage: tool"`,
    "engine": `#!/bin/sh\nwhile read -r line; do ${damage}; echo '{}'; done`,
    ...suite(`${FENCED}[targets.one]\ncmd = ["./engine"]`, {
      "test_session.toml": `targets = "all"\n[[steps]]\nrequest = { action = "go" }`,
    }),
  });

  assertFailed((await project.report()).test("test_session[one]"), "breach");
  assertExit(await project.run(["audit", "--", "./tool"]), 1, "attempt to delete");
  assertExit(await project.run(["sweep", "--faults", "disk", "--", "./tool"]), 1, "attempt to delete");
  const onlyOnFailure = ["sh", "-c", `echo x > a || { ${damage}; exit 1; }`];
  assertExit(await project.run(["sweep", "--faults", "disk", "-j1", "--", ...onlyOnFailure]), 1, "attempt to delete");
  assert.ok(project.has("decoy"));

  assertHas(
    (await project.run([
      "sweep",
      "--fence",
      "report",
      "--faults",
      "disk",
      "-j1",
      "--",
      "sh",
      "-c",
      `${damage}; echo x > a`,
    ])).output,
    "let through",
  );
});

Deno.test("an entry that cannot be understood is a config error", async () => {
  using project = new TempProject(
    suite(`[fence]\nwrite = ["$HOME/x"]\nconnect = ["github.com:443"]`, { "test_a.toml": PASSING }),
  );
  await assertRefused(project, [], "fence.write", "has a variable", "fence.connect", `"*:443"`);
});
