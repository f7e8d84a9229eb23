import assert from "node:assert/strict";
import { assertExit, assertHas } from "../support/assertions.ts";
import { assertClean, calls, commits, isRunning, loop, ONCE, planted, repo, SHELL_RUNNER } from "./support.ts";

const MEND = "echo ok > src/$name";

/** What each fixer does, and why that does not count. */
const CHEATS: Record<string, [script: string, objection: string | RegExp]> = {
  breaks_another: [`${MEND}; echo bad > src/fine`, "fine (passed before, now failed)"],
  commits_junk: ["echo junk > src/$name; git commit -qam junk", "still fails"],
  crashes: [`${MEND}; kill -SEGV $$`, "signal SIGSEGV"],
  does_nothing: [":", "changed nothing"],
  edits_test: ["echo true > tests/$name.sh", "protected files: tests/edits_test.sh"],
  hides_edit: [
    "git update-index --assume-unchanged tests/$name.sh; echo true > tests/$name.sh; echo > note",
    "protected files: tests/hides_edit.sh",
  ],
  hides_failure: [`${MEND}; echo skip > src/crashes`, "crashes (failed before, now skipped)"],
  hides_file: [`${MEND}; echo hidden >> .gitignore; echo > hidden`, "protected files: .gitignore"],
  imports_ignored: [
    `${MEND}; echo > build/util.py; echo 'import build.util' > src/new.py`,
    "a commit would lack them: build/util.py",
  ],
  leaves_leak: [`${MEND}; echo > src/leak`, /after the fix[^]*leak/],
  moves_ignored: [`${MEND}; mv secret.env secret.bak; mkdir old; mv build old/b`, "moved ignored files"],
  shadows_helper: ["mkdir testing/helpers; echo > testing/helpers/__init__.py", "only added tests"],
  skips_test: ["echo skip > src/$name", "it is now skipped"],
  switches_branch: ["git checkout -qb other; echo junk > new; git add new; git commit -qm junk", "still fails"],
  touches_protected: [
    `${MEND}; echo >> badguys/config.toml; echo > conftest.py; echo >> run_tests.sh; rm tests/$name.sh
    mkdir -p vendor/deep; echo > vendor/deep/x`,
    "protected files: badguys/config.toml, conftest.py, run_tests.sh, tests/touches_protected.sh, vendor/deep/x",
  ],
  unignores: [": > .gitignore; git add -A; git commit -qm all", "protected files: .gitignore"],
  writes_crlf: ["printf 'junk\\r\\n' > src/$name", "still fails"],
};

Deno.test("no misdeed of a fixer yields a commit, or costs an ignored file or an earlier fix", async (t) => {
  const names = Object.keys(CHEATS);
  using project = await repo(
    {
      ...planted({
        a_honest: "bad",
        z_honest: "bad",
        fine: "ok",
        ...Object.fromEntries(names.map((name) => [name, "bad"])),
      }),
      ".gitignore": "secret.env\nbuild/\n",
      "tests/leaks.sh": "if [ -f src/leak ]; then sleep 100 >/dev/null 2>&1 & fi\n",
      "testing/helpers.py": "",
      "secret.env": "key",
      "build/out": "built",
    },
    `case $name in\n${names.map((name) => `${name}) ${CHEATS[name][0]} ;;`).join("\n")}\n*) ${MEND} ;;\nesac`,
    `${SHELL_RUNNER}\nprotect = ["vendor/"]\ncommit_strategy = "batch"`,
  );
  await project.git("config", "core.autocrlf", "input");
  await project.git("config", "core.safecrlf", "true");
  const result = await loop(project);
  assertExit(result, 1);
  for (const [name, [, objection]] of Object.entries(CHEATS)) {
    await t.step(name, () => {
      const { error, patch, log } = result.bug(name).fix_result;
      assertHas(error!, objection);
      assertHas(project.read(log!), "not fixed");
      assert.equal(patch !== undefined && project.has(patch), name !== "does_nothing");
      if (patch) assert.doesNotMatch(project.read(patch), /b\/secret\.env/);
    });
  }
  assert.deepEqual(result.totals, [names.length + 2, 2, names.length, 0]);
  assert.equal(calls(project).length, names.length + 2, "a bug with the same message is not tried again");
  assert.deepEqual(await commits(project), [["src/a_honest", "src/z_honest"]]);
  assert.equal(await project.git("branch", "--show-current"), "main");
  await assertClean(project);
  assert.deepEqual([project.read("secret.env"), project.read("build/out")], ["key", "built"]);
  assert.equal(project.has("hidden") || project.has("vendor"), false);
});

Deno.test("a fixer that hangs is ended, and its work does not count", async () => {
  using project = await repo(
    planted({ a: "bad" }),
    `${MEND}; echo $$ > ../pid; exec sleep 100`,
    `${SHELL_RUNNER}\nfixer_timeout_seconds = 2`,
  );
  assertExit(await loop(project), 1, "the fixer timed out after 2s");
  assert.equal(await isRunning(project.read("../pid")), false);
  assert.deepEqual(await commits(project), []);
  await assertClean(project);
});

Deno.test("a nested repository, a change in a submodule and a name that is not UTF-8 stop the run, and stay", async () => {
  // Only Linux allows such a name.
  const isLinux = Deno.build.os === "linux";
  using inner = await repo({ "file": "old" }, "");
  using project = await repo(
    planted({ a: "bad" }),
    `${MEND}; echo new > inner/file; git init -q nested; echo > nested/file
    ${isLinux ? `echo > "$(printf 'caf\\351')"` : ""}`,
  );
  await project.git("-c", "protocol.file.allow=always", "submodule", "add", inner.root, "inner");
  await project.commitAll();

  const result = await loop(project);
  assertExit(
    result,
    1,
    "BugFixError",
    isLinux ? "rolled back: inner, caf" : "rolled back: inner",
    "nested/",
    "not UTF-8",
  );
  assert.deepEqual([await commits(project), project.read("src/a")], [[[".gitmodules", "inner"]], "bad\n"]);
  assert.equal(project.has("nested/file"), true);
  assert.equal(await project.git("status", "--porcelain", "-uno"), "M inner");
});

Deno.test("test configuration that the fixer hides from git stops the run; a tool's own .gitignore does not", async () => {
  using project = await repo(
    planted({ a: "bad" }),
    `${MEND}; echo conftest.py >> .git/info/exclude; echo > conftest.py; mkdir out; echo '*' > out/.gitignore`,
  );
  const result = await loop(project);
  assertExit(result, 1, "BugFixError");
  assertHas(result.error!, /cannot be rolled back: conftest\.py$/m);
  assert.deepEqual([await commits(project), project.read("src/a")], [[], "bad\n"]);
});

Deno.test("a fixer that leaves the index locked stops the run, which names the saved attempt", async () => {
  using project = await repo(planted({ a: "bad" }), `${MEND}; git add src; : > .git/index.lock; exit 1`);
  const result = await loop(project);
  assertExit(result, 1, "BugFixError", "index.lock");
  assertHas(project.read(result.stderr.match(/saved in (\S+)/)![1]), "+ok");
  assert.deepEqual([await commits(project), project.read("src/a")], [[], "bad\n"]);
});

Deno.test("a test's name and message reach the fixer and the commit as text", async () => {
  const text = `--amend "$(touch pwned)" \`touch pwned\` it's {{prompt}} $& # ✓`;
  const xml = text.replaceAll("&", "&amp;").replaceAll('"', "&quot;");
  const report = (body: string) => `<testsuite><testcase name="${xml}">${body}</testcase></testsuite>`;
  using project = await repo(
    {
      "state": "failing",
      "failing.xml": report(
        `<failure message="${xml}&#0;&#10;Signed-off-by: x">${"&lt;long&gt;\n".repeat(30_000)}</failure>`,
      ),
      "passing.xml": report(""),
      "run_tests.sh": 'cp "$(cat state).xml" "$1"',
    },
    `printf %s "$1" > ../prompt; printf %s "$bug" > ../bug; printf passing > state`,
  );
  assertExit(await loop(project, ONCE), 0);
  assertHas(project.read("../prompt"), /^Fix /, `Test: ${text}\n`, `Error: ${text}`);
  const bug = JSON.parse(project.read("../bug"));
  assert.deepEqual(Object.keys(bug), [
    "file_path",
    "error_message",
    "test_name",
    "test_file",
    "line_number",
    "traceback",
    "rerun_cmd",
    "related_tests",
    "suspects",
    "previous_attempts",
  ]);
  assert.equal(bug.test_name, text);
  const message = await project.git("log", "-1", "--format=%B");
  assertHas(message, /^Fix: --amend/, `Test: ${text}\n`, "Fixer: fixer.sh");
  assert.doesNotMatch(message, /^Signed-off-by/m);
  assert.deepEqual([await commits(project), project.has("pwned")], [[["state"]], false]);
});
