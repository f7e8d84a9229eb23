import assert from "node:assert/strict";
import { sharedEnv } from "../../lib/isolation/environment.ts";
import { type Case, checkCases, QUICK, suiteOf } from "../support/cases.ts";
import { TempProject } from "../support/project.ts";

const PRIVATE = [
  "HOME",
  "TMPDIR",
  "TMUX_TMPDIR",
  "XDG_CONFIG_HOME",
  "XDG_CACHE_HOME",
  "XDG_DATA_HOME",
  "XDG_STATE_HOME",
];
const COMMIT = "git init -q; git commit -q --allow-empty -m test";

const CASES: Record<string, Case> = {
  "a test litters, with read-only folders too": {
    run: `const places = [ctx.scratch, ...${JSON.stringify(PRIVATE)}.map((name) => Deno.env.get(name))];
      Deno.writeTextFileSync(ctx.repoRoot + "/places", JSON.stringify(places));
      return places.map((cwd) => ({ write: cwd + "/ro/deep/f", content: "" }))
        .concat(sh("chmod 0 ro/deep; chmod 500 ro . $HOME"));`,
  },
  "and changes its process": {
    run: `Deno.env.set("LEFT", "1"); Deno.env.delete("TZ"); Deno.chdir("/"); Deno.umask(0o777); ctx.runnerCmd.push("x");
      ctx.config.suite.commitLimit = 9; setTimeout(() => Deno.env.set("LEFT", "late"), 100); return [];`,
  },
  "the next sees none of it": {
    run: `await new Promise((resolve) => setTimeout(resolve, 300));
      assert.deepEqual([Deno.env.get("LEFT"), Deno.env.get("TZ"), Deno.cwd()], [undefined, "UTC", ctx.scratch]);
      assert.deepEqual([ctx.runnerCmd.length, ctx.config.suite.commitLimit], [2, 1]);
      assert.notEqual(Deno.umask(), 0o777);
      const places = JSON.parse(Deno.readTextFileSync(ctx.repoRoot + "/places"));
      return [...places.map((pathAbsent) => ({ pathAbsent })), sh("find . $HOME $TMPDIR -mindepth 1", { stdout: { equals: "" } })];`,
  },
  "the environment is built, not inherited": {
    run: `assert.equal(Deno.env.get("TOKEN"), undefined);
      return [{ argv: ["env"], stdout: { contains: ["\\nTZ=UTC", "PASSED=yes", "CI=1"], notContains: ["TOKEN", "GIT_DIR"] } }];`,
  },
  "an inherited GIT_DIR does not lead git to the real repo": {
    run: `assert.ok(new Deno.Command("sh", { args: ["-c", "${COMMIT}"] }).outputSync().success);
      return [sh("${COMMIT}; git rev-list --count HEAD", { stdout: { equals: "2\\n" } })];`,
  },
  "XDG_CONFIG_HOME does not get around the private HOME": {
    run: `return [sh("git config host.key", { expectRc: 1 }), sh("git config --global test.key 1")];`,
  },
  "a toolchain's real home is lent only if its shims are in use and need it": {
    run: `return [sh('test -f $VOLTA_HOME/bin/shim && test -z "$PYENV_ROOT$NVM_DIR"')];`,
  },
  "hostEnv restores variables, HOME included": {
    fields: `hostEnv: ["HOME", "TOKEN"]`,
    run: `return [sh("test -d $HOME/.pyenv && test $TOKEN = hunter2 && git config host.key")];`,
  },
  "packing refs is no move": { fields: `workdir: "repo"`, run: `return [sh("git pack-refs --all")];` },
  "a commit test may": { fields: `workdir: "repo", makesCommit: true`, run: `return [sh("${COMMIT}")];` },
  "changing the branch without that fails": {
    fields: `workdir: "repo"`,
    run: `return [sh("git switch -qc other")];`,
    fails: "error",
    says: ["HEAD moved", "makesCommit"],
  },
};

Deno.test("tests are isolated from the host and from each other", async (t) => {
  const gitConfig = "[host]\nkey = 1\n";
  using home = new TempProject({
    ".config/git/config": gitConfig,
    ".pyenv/version": "",
    ".nvm/version": "",
    ".volta/bin/shim": "",
    "tmp/.keep": "",
  });
  await home.commitAll();
  using project = new TempProject(suiteOf(`env = { pass = ["PASSED"], set = { CI = "1" } }\n${QUICK}`, CASES));
  await project.commitAll();
  const env = {
    HOME: home.root,
    TMPDIR: home.path("tmp"),
    XDG_CONFIG_HOME: home.path(".config"),
    GIT_DIR: home.path(".git"),
    DENO_DIR: sharedEnv(project.path(".git"), project.root).DENO_DIR,
    VOLTA_HOME: "",
    PATH: `${Deno.env.get("PATH")}:${home.path(".volta/bin")}`,
    TOKEN: "hunter2",
    PASSED: "yes",
    TZ: "Asia/Tokyo",
  };
  await checkCases(t, await project.report(["-j", "1"], { env }), CASES);
  assert.equal(await home.git("rev-list", "--count", "--all"), "1");
  assert.equal(await home.git("status", "--porcelain"), "");
});
