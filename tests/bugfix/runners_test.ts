import assert from "node:assert/strict";
import { assertExit, assertHas } from "../support/assertions.ts";
import { CLI } from "../support/project.ts";
import { assertClean, bundledApi, calls, commits, loop, planted, repo, SHELL_RUNNER, works } from "./support.ts";

const DENO = Deno.execPath();
const NO_CHECK = `test_cmd = ${JSON.stringify([DENO, "test", "--no-check", "--allow-read"])}`;

Deno.test("deno: a fix for a step is committed, and a miss is saved", async () => {
  using project = await repo(
    {
      "src/a.js": `export function a() {\n  throw new Error("boom <a>");\n}\n`,
      "src/b.js": "export const b = 1;\n",
      "src/c.js": "export const c = 1;\n",
      "tests/all_test.js": `import { a } from "../src/a.js";
import { b } from "../src/b.js";
import { c } from "../src/c.js";
Deno.test("a", () => a());
Deno.test("parent", async (t) => {
  await t.step("b", () => { if (b !== 2) throw new Error("b is wrong"); });
  await t.step("fine", () => {});
});
Deno.test("c", () => { if (c !== 2) throw new Error("c is wrong"); });`,
    },
    `case $name in
      a) ;;
      c) echo 'export const c = 3;' > src/c.js ;;
      *) echo 'export const b = 2;' > src/b.js ;;
    esac`,
    "",
  );
  const result = await loop(project, ["--max-iterations", "1"]);
  assertExit(result, 1, "running deno");
  assert.deepEqual(result.totals, [3, 1, 2, 0], result.output);
  assert.deepEqual(calls(project), ["a", "c", "parent > b"]);
  assert.deepEqual(await commits(project), [["src/b.js"]]);
  await assertClean(project);
  assertHas(project.read(result.bug("c").fix_result.patch!), "+export const c = 3;");
  const { file_path, line_number, error_message } = result.bug("a");
  assert.deepEqual([file_path, line_number, error_message], ["src/a.js", 2, "Error: boom <a>"]);
});

Deno.test("deno: modules that do not load are bugs, though no report shows them", async () => {
  const test = (name: string) => `import "../src/${name}.js";\nDeno.test("${name}", () => {});\n`;
  using project = await repo(
    {
      "src/throws.js": `throw new Error("at the top");\n`,
      "tests/absent_test.js": test("absent"),
      "tests/throws_test.js": test("throws"),
    },
    `case $name in *absent*) echo > src/absent.js ;; esac`,
    NO_CHECK,
  );
  const result = await loop(project, ["--max-iterations", "1"]);
  assertExit(result, 1);
  assert.deepEqual(result.totals, [2, 1, 1, 0], result.output);
  assert.deepEqual(await commits(project), [["src/absent.js"]]);
  const { file_path, error_message } = result.bug("tests/throws_test.js");
  assert.deepEqual([file_path, error_message], ["src/throws.js", "Error: at the top"]);
});

Deno.test("deno fmt is a fixer", async () => {
  using project = await repo({
    ...planted({}),
    "badguys/config.toml": `[continuous_bug_fix]\nfixer_cmd = ["${DENO}", "fmt", "src/a.js"]\n${SHELL_RUNNER}\n`,
    "src/a.js": "export const a='x'\n",
    "tests/style.sh": `! grep -q "'" src/a.js`,
  }, "");
  assertExit(await loop(project, ["--max-iterations", "1"]), 0);
  assert.equal(await project.git("show", "HEAD:src/a.js"), `export const a = "x";`);
  assertHas(await project.git("log", "-1", "--format=%B"), /^Fixer: deno\S* fmt$/m);
});

Deno.test(
  "node --test is read through its JUnit",
  { ignore: !await works("node", "--test-reporter=junit", "-e", "") },
  async () => {
    using project = await repo(
      {
        "src/a.mjs": `export function a() {\n  throw new Error("boom");\n}\n`,
        "test/a.test.mjs": `import { describe, it } from "node:test";\nimport { a } from "../src/a.mjs";\n` +
          `describe("group", () => { it("a", () => a()); it("fine", () => {}); });`,
        "test/b.test.mjs": `import { it } from "node:test";\nimport "../src/b.mjs";\nit("b", () => {});`,
      },
      "",
      `test_cmd = ["node", "--test", "--test-reporter=junit", "--test-reporter-destination={{report}}"]`,
    );
    const { BugFinder } = await bundledApi();
    const bugs = await new BugFinder(project.root).findBugs();
    assert.deepEqual(bugs.map(({ testName }) => testName), ["group > a", "test/b.test.mjs"]);
    assert.deepEqual([bugs[0].filePath, bugs[0].lineNumber, bugs[0].testFile], ["src/a.mjs", 2, "test/a.test.mjs"]);
  },
);

const READS = `workdir = "scratch"\n[[steps]]\nfile = "a.txt"\ncontent = "ok"\n`;

Deno.test("badguys: the suite runs without its commit tests, and the fixer may run it too", async () => {
  using project = await repo(
    {
      "tool.sh": "exit 0\n",
      "src/a.txt": "bad",
      "badguys/tests/test_refuses.toml": `[[steps]]\nargv = ["sh", "tool.sh"]\nexpect_rc = 2\n`,
      "badguys/tests/test_source.toml": `fixture = "../../src"\n${READS}`,
      "badguys/tests/test_commits.toml": `makes_commit = true\n[[steps]]\nargv = ["touch", "../committed"]\n`,
    },
    `echo 'exit 2' > tool.sh; printf ok > src/a.txt
    ${CLI.map((word) => `'${word}'`).join(" ")} -j1 --no-commit-tests`,
    "",
  );
  const result = await loop(project, ["--max-iterations", "1"]);
  assertExit(result, 0, "running badguys", "after a fix: test_commits", "2 tests, 2 failing; 1 more left out");
  assert.deepEqual(await commits(project), [["src/a.txt", "tool.sh"]], "a fixture that is the source may be changed");
  assert.equal(project.has("../committed"), false);
  assert.equal(result.bug("test_refuses").file_path, "tool.sh");
  assertHas(project.read(result.bug("test_refuses").fix_result.log!), "2 passed, 0 failed");

  project.write({ "badguys/tests/test_garbled.toml": "[[steps" });
  await project.commitAll();
  const refused = await loop(project);
  assertExit(refused, 1, "the suite did not run", "test_garbled.toml");
  assert.equal(refused.error_type, "TestExecutionError");
});

Deno.test("badguys: what the suite declares is heeded", async () => {
  using project = await repo(
    {
      "samples/a.txt": "bad",
      "samples/tool.sh": "",
      "common/a.txt": "bad",
      "corpus/a.txt": "bad",
      "badguys/tests/test_data.toml": `fixture = "../../samples"\n${READS}`,
      "badguys/tests/test_cases.toml": `cases_from = "../../corpus/*"\n[[steps]]\nargv = ["test", "{{input}}"]\n`,
      "badguys/tests/test_known.toml": `xfail = "known"\n[[steps]]\nargv = ["true"]\n`,
      "badguys/tests/deep/_setup.ts": `export const SETUP = { fixture: "../../../common" };\n`,
      "badguys/tests/deep/test_deep.toml": `[[steps]]\nargv = ["true"]\n`,
    },
    "printf ok | tee samples/a.txt samples/tool.sh common/a.txt corpus/a.txt",
    "",
  );
  const result = await loop(project, ["--max-iterations", "1"]);
  assert.deepEqual(await commits(project), [], result.output);
  assertHas(result.bug("test_data").fix_result.error!, "protected files: common/a.txt, corpus/a.txt, samples/a.txt");
  assert.doesNotMatch(result.bug("test_data").fix_result.error!, /tool\.sh/);
  assertHas(result.bug("test_known").fix_result.error!, "remove the mark");
  assert.deepEqual([calls(project), result.totals], [["test_data"], [2, 0, 2, 0]]);
});
