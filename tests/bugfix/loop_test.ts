import assert from "node:assert/strict";
import { assertExit, assertHas } from "../support/assertions.ts";
import { assertClean, calls, commits, ENV, isRunning, loop, ONCE, planted, repo, SHELL_RUNNER } from "./support.ts";

const MEND = "echo ok > src/$name";

Deno.test("a run under the alias, in a project below git's top level, on a detached HEAD", async (t) => {
  using project = await repo(planted({ a: "bad", b: "bad" }), "echo ok | tee src/a > src/b; git commit -qam mine");
  Deno.mkdirSync(project.path("sub"));
  await project.git("mv", "badguys", "src", "tests", "fixer.sh", "run_tests.sh", "sub");
  project.write({ ".gitignore": "calls\n" });
  await project.commitAll();
  await project.git("checkout", "-q", "--detach");

  const ran = await project.run(["bug-fix-continuous"], { env: ENV, cwd: "sub/src" });
  assertExit(ran, 0);
  assert.deepEqual((await commits(project)).slice(1), [["sub/src/a", "sub/src/b"]]);
  assertHas(await project.git("log", "-1", "--format=%an %B"), "Own Name", "Test: a (tests/a.sh)", "Error: got bad");
  await assertClean(project);

  await t.step("the text result, with a bug that another's fix cures", () => {
    assertHas(
      ran.stdout,
      /^Continuous Bug Fixer\n=+\n\nIteration 1: Found 2 bugs, Fixed 2, Failed 0\nIteration 2: Found 0 bugs\n/,
      "cured: b",
      "Summary:\n  Total Bugs Found: 2\n  Bugs Fixed: 2\n  Bugs Failed: 0\n  Fix Rate: 100.0%\n  Iterations Run: 2\n",
    );
    assertHas(ran.stderr, "fixing a: got bad");
    assert.equal(project.read("calls"), "a\n");
  });
});

Deno.test("three good fixes, each in a commit of its own", async (t) => {
  using other = await repo({}, "");
  using project = await repo(
    {
      ...planted({ daemon: "bad", own_commit: "bad", prohibited: "bad" }),
      "decoy": "#!/bin/sh\n",
      "tests/env.sh": '[ -z "$GIT_DIR" ] && [ "$MINE" = 1 ]',
    },
    `${MEND}
    case $name in
      daemon) sleep 100 >/dev/null 2>&1 & echo $! > ../pid ;;
      own_commit) unset GIT_DIR; echo > 'src/new [*] file'; git add -A; git commit -qm "trust me" ;;
      prohibited) ./decoy && [ "$TOKEN" = real ] ;;
    esac`,
    `${SHELL_RUNNER}\nmax_iterations = 1\ncommit_strategy = "batch"\ntest_path = "nowhere"`,
  );
  const flags = ["--max-iterations", "10", "--commit-strategy", "one-per-bug", "--test-path", "tests/"];
  const result = await loop(project, flags, { env: { GIT_DIR: other.path(".git"), MINE: "1", TOKEN: "real" } });

  assertExit(result, 0);
  assert.deepEqual(await commits(project), [["src/daemon"], ["src/new [*] file", "src/own_commit"], [
    "src/prohibited",
  ]]);
  assert.equal(result.bug("prohibited").fix_result.commit_hash, await project.git("rev-parse", "HEAD"));
  await assertClean(project);

  await t.step("typed flags beat the config, also when they equal the defaults", () => {
    assertHas(result.stderr, "test_cmd has no {{test_path}}");
    assert.equal(result.iterations, 2);
  });
  await t.step("the fixer's daemon is ended, and its own commit undone", async () => {
    assertHas(result.output, "left running", "moved HEAD");
    assert.equal(await isRunning(project.read("../pid")), false);
    assert.doesNotMatch(await project.git("log"), /trust me/);
  });
  await t.step("an inherited GIT_DIR misleads neither the loop nor the tests", async () => {
    assert.deepEqual(await commits(other), []);
  });
});

Deno.test("a batch is one commit, skip_patterns match names, files and messages, and old caches are no dirt", async () => {
  using project = await repo(
    {
      ...planted({ a: "bad", b: "bad", by_name: "bad", by_file: "bad", by_message: "flaky" }),
      "tests/varies.sh": "[ -f ../varies ] || { : > ../varies; exit 1; }",
    },
    MEND,
    `${SHELL_RUNNER}\nskip_patterns = ["^by_name$", 'file\\.sh$', "got fl.ky"]`,
  );
  project.write({ "src/__pycache__/a.pyc": "old" });
  const result = await loop(project, ["--commit-strategy", "batch", ...ONCE]);
  assertExit(result, 0);
  assert.deepEqual([result.totals, calls(project)], [[5, 2, 0, 3], ["a", "b"]]);
  assert.deepEqual(result.flaky.map(({ test_name }) => test_name), ["varies"], "a flaky test fails no run");
  assert.deepEqual(await commits(project), [["src/a", "src/b"]]);
  assertHas(await project.git("log", "-1", "--format=%B"), "Fix: 2 failing tests", "Test: a", "Test: b");
  assert.equal(await project.git("status", "--porcelain"), "?? src/__pycache__/");
});

Deno.test("--no-commit keeps verified fixes through a later rollback", async () => {
  using project = await repo(
    planted({ a: "bad", b: "bad" }),
    `if [ $name = a ]; then ${MEND}; echo new > src/added; else git reset -q --hard; git clean -qfdx; ${MEND}; fi`,
  );
  const result = await loop(project, ["--no-commit", ...ONCE]);
  assert.deepEqual(result.totals, [2, 1, 1, 0], result.output);
  assert.deepEqual(await commits(project), []);
  assert.equal(await project.git("status", "--porcelain"), "M src/a\n?? src/added");
});

Deno.test("hooks", async (t) => {
  using project = await repo(planted({ a: "bad" }), MEND);
  const base = await project.git("rev-parse", "HEAD");
  const withHook = async (name: string, script: string) => {
    await project.git("reset", "-q", "--hard", base);
    project.write({ [`.git/hooks/${name}`]: `#!/bin/sh\n${script}\n` });
    const result = await loop(project, ONCE);
    Deno.removeSync(project.path(`.git/hooks/${name}`));
    return result;
  };
  const refusals = [
    ["refuses", "pre-commit", "echo not today >&2; exit 1", "not today"],
    ["stages more", "pre-commit", "echo junk | tee src/a > extra; git add -A", "not verified"],
    ["commits again", "post-commit", "[ -f x ] || { echo > x; git add x; git commit -qm x; }", "not verified"],
  ];
  for (const [what, hook, script, said] of refusals) {
    await t.step(`one that ${what} is a CommitError, and the fix is kept`, async () => {
      const result = await withHook(hook, script);
      assertExit(result, 1, said);
      assert.deepEqual([result.error_type, result.totals], ["CommitError", [1, 0, 1, 0]]);
      assert.equal(await project.git("rev-parse", "HEAD"), base);
      assert.deepEqual([await project.git("status", "--porcelain"), project.read("src/a")], ["M src/a", "ok\n"]);
      assertHas(project.read(result.error!.match(/\S+\.patch/)![0]), "+ok");
    });
  }
});
