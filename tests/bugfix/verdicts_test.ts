import assert from "node:assert/strict";
import { assertExit, assertHas } from "../support/assertions.ts";
import { assertClean, calls, commits, loop, ONCE, planted, repo, SHELL_RUNNER } from "./support.ts";

const MEND = "echo ok > src/$name";

/** A test that fails on the runs whose number, from 1, fits a pattern of `case`. */
function failingOn(name: string, runs: string): Record<string, string> {
  return { [`tests/${name}.sh`]: `echo >> ../${name}; case $(($(wc -l < ../${name}))) in ${runs}) exit 1 ;; esac` };
}

/** Given a path, the shell runner keeps to the tests there, and notes it in ../runs. */
const BY_PATH = `test_cmd = ["sh", "run_tests.sh", "{{report}}", "{{test_path}}"]`;

Deno.test("a flaky test neither earns a commit nor blocks one, unless the fix makes it fail every time", async () => {
  using project = await repo(
    {
      ...planted({ real: "bad", z_harms: "bad" }),
      ...failingOn("a_twice", "1|2"),
      "tests/at_first.sh": "[ -f ../at_first ] || { : > ../at_first; exit 1; }; [ ! -f src/harm ]",
      "tests/bystander.sh": "[ -f ../armed ] || exit 0; echo >> ../armed; [ $(wc -l < ../armed) != 2 ]",
      "notes.sh": "",
    },
    `case $name in
      real) ${MEND}; : > ../armed ;;
      z_harms) ${MEND}; : > src/harm ;;
      *) echo '# fixed' >> notes.sh ;;
    esac`,
  );

  const result = await loop(project, ONCE);
  assertExit(result, 1);
  assert.deepEqual(result.totals, [3, 1, 1, 1], result.output);
  assert.deepEqual([calls(project), await commits(project)], [["a_twice", "real", "z_harms"], [["src/real"]]]);
  assertHas(result.bug("z_harms").fix_result.error!, "at_first (flaky before, now it never passes)");
  assertHas(result.bug("a_twice").fix_result.error!, "passes without the fix");
  assert.deepEqual(result.flaky.map(({ test_name }) => test_name), ["at_first", "a_twice", "bystander"]);
  await assertClean(project);
});

Deno.test("a new test is kept if it passes, and the fix holds without it", async () => {
  using project = await repo(
    {
      ...planted({ adds_data: "bad", adds_failing: "bad", adds_passing: "bad" }),
      "tests/leans.sh": "[ -f tests/leans_more.sh ]",
    },
    `${MEND}
    case $name in
      adds_data) echo > tests/data.txt ;;
      adds_failing) echo false > tests/new.sh ;;
      adds_passing) echo true > tests/new.sh ;;
      leans) echo true > tests/leans_more.sh ;;
    esac`,
  );

  const result = await loop(project, ONCE);
  assertExit(result, 1, "the limit of 1 iteration");
  assert.deepEqual(await commits(project), [["src/adds_passing", "tests/new.sh"]], result.output);
  assertHas(result.bug("adds_data").fix_result.error!, "no new test passed: tests/data.txt");
  assertHas(result.bug("adds_failing").fix_result.error!, "new (new, and fails)");
  assertHas(result.bug("leans").fix_result.error!, "still fails");
  assertHas(project.read(result.bug("leans").fix_result.patch!), "tests/leans_more.sh");
  await assertClean(project);
});

Deno.test("verify_path must still pass, however narrow the search; and a miss runs its own test alone", async () => {
  using project = await repo(
    {
      ...planted({ far: "ok", far_bug: "bad" }),
      "tests/near/breaks.sh": "[ -f src/breaks ]",
      "tests/near/misses.sh": "false",
      "outside/test_x.sh": "true",
    },
    `: > ../runs; echo > src/\${name#near/}; [ $name = near/misses ] || echo bad > src/far`,
    `${BY_PATH}\nverify_path = "tests"`,
  );

  const result = await loop(project, ["--test-path", "tests/near"]);
  assertExit(result, 1, "not checked, so a fix may break them: outside/test_x.sh", "verify_path");
  assert.deepEqual([calls(project), await commits(project)], [["near/breaks", "near/misses"], []]);
  assertHas(result.bug("near/breaks").fix_result.error!, "far (passed before, now failed)");

  // The fixer empties this list, so it is that of the last attempt.
  assert.equal(project.read("../runs"), `${project.path("tests/near/misses.sh")}\n`);
});

Deno.test("a bug that the fixer failed at is tried again once something has changed for it", async (t) => {
  const alike = Array.from({ length: 12 }, (_, n) => [`tests/a${n}.sh`, `. src/shared; [ "$ok" ]`]);
  using project = await repo(
    {
      ...planted({ c: "bad", d: "bad" }),
      ...Object.fromEntries(alike),
      "src/shared": "ok=\n",
      "tests/b.sh": `echo no base; . src/shared; [ "$base" ]`,
    },
    `case $name in
      a*) printf %s "$bug" > ../bug; if grep -q base src/shared; then echo ok=1 >> src/shared; fi ;;
      b) echo base=1 >> src/shared ;;
      c) if grep -q better src/c; then ${MEND}; fi ;;
      d) ${MEND}; echo better > src/c ;;
    esac`,
  );

  const result = await loop(project);
  assertExit(result, 0);
  assert.deepEqual(result.totals, [15, 15, 0, 0]);

  await t.step("a cause reaches the fixer once, and again after a fix to one of its files", async () => {
    assertHas(result.output, "not trying 11 other failures of the same cause");
    assert.deepEqual(calls(project).filter((name) => name < "c"), ["a0", "b", "a0"]);
    const message = await project.git("log", "-1", "--format=%B", "src/shared");
    assertHas(message, /^Fix: the test failed in shared\n/, "Also fixes: a9");

    const { related_tests, previous_attempts } = JSON.parse(project.read("../bug"));
    assert.equal(related_tests.length, 11);
    assert.deepEqual(previous_attempts, [{ error: "the fixer changed nothing", files: [], kept: false }]);
  });
  await t.step("so does a bug whose message has changed", () => {
    assert.deepEqual(calls(project).filter((name) => name >= "c"), ["c", "d", "c"]);
  });
});

Deno.test("what a hook makes of a fix is verified and then committed, and what it leaves unstaged is put back", async () => {
  const sources = { index: "bad", refuses: "bad", stages: "bad", unstaged: "bad" };
  using project = await repo(planted(sources), MEND, SHELL_RUNNER);
  project.write({
    ".git/hooks/pre-commit": `#!/bin/sh
file=$(git diff --cached --name-only)
case $file in
  *index) git update-index --cacheinfo 100644,$(printf 'ok\\ntidy\\n' | git hash-object -w --stdin),$file ;;
  *refuses) grep -q tidy $file || { echo tidy >> $file; exit 1; } ;;
  *stages) echo tidy >> $file; git add $file ;;
  *unstaged) echo junk > $file ;;
esac`,
  });

  assertExit(await loop(project, ONCE), 0, "a hook rewrote src/stages", "files that a hook changed were put back");
  assert.deepEqual(await commits(project), [["src/index"], ["src/refuses"], ["src/stages"], ["src/unstaged"]]);
  for (const name of calls(project)) {
    assert.equal(await project.git("show", `HEAD:src/${name}`), name === "unstaged" ? "ok" : "ok\ntidy");
  }
  await assertClean(project);
});

Deno.test("ignored files that the fixer wrote", async (t) => {
  const names = ["again", "builds", "caches", "globs", "sources"];
  using project = await repo(
    {
      ...planted({}),
      ...Object.fromEntries(names.flatMap((name) => [[`src/${name}`, "false"], [`tests/${name}.sh`, `. src/${name}`]])),
      "tests/via_build.sh": "grep ok built",
      "tests/via_package.sh": "grep ok node_modules/b",
      "source": "bad",
      "version.sh.in": "true",
      ".gitignore": "lib/\nout/\ncache/\n*.local\nbuilt\nnode_modules\n",
      "lib/old.sh": "",
      "lib/page.html": "",
      "lib/mine": "kept",
    },
    `case $name in
      again) file=lib/old; echo true > $file.sh; echo ". $file.sh" > src/again ;;
      builds) mkdir out; cp version.sh.in out/version.sh; echo '. out/version.sh' > src/builds ;;
      caches) echo '[ -d cache ] || { mkdir cache; echo 1 > cache/n.txt; }; grep 1 cache/n.txt' > src/caches
        . src/caches; echo note > cache/own; echo x > lib/page.html; echo ': page.html' >> src/caches ;;
      globs) echo true > a.local; echo '. ./*.local' > src/globs ;;
      sources) echo true > lib/args.sh; echo '. lib/args.sh' > src/sources ;;
      via_build) echo ok | tee source > built ;;
      via_package) mkdir node_modules; echo ok | tee junk > node_modules/b ;;
    esac`,
  );

  const result = await loop(project, ONCE);
  assertExit(result, 1);
  assert.deepEqual(await commits(project), [["src/builds"], ["src/caches"], ["source"]], result.output);
  assert.deepEqual(result.flaky, []);
  await assertClean(project);

  await t.step("a fix may not need one, but may leave caches and build output", () => {
    for (const [name, file] of [["again", "lib/old.sh"], ["globs", "a.local"], ["sources", "lib/args.sh"]]) {
      assertHas(result.bug(name).fix_result.error!, `a commit would lack them: ${file}`);
      assert.equal(project.read(file), "true\n");
    }
    assert.deepEqual([project.read("lib/mine"), project.read("cache/own")], ["kept", "note\n"]);
  });
  await t.step("a test may pass through one that it built, but not through a dependency that it patched", () => {
    assertHas(result.output, "through what the fixer built: built");
    assertHas(result.bug("via_package").fix_result.error!, "changed ignored files, which stay so: node_modules/b");
  });
});
