// One run with each real test tool, and nothing set but the fixer.
import assert from "node:assert/strict";
import { join } from "node:path";
import { isFile } from "../../lib/base/files.ts";
import { assertExit, assertHas } from "../support/assertions.ts";
import { ROOT, type TempProject } from "../support/project.ts";
import { assertClean, calls, commits, loop, ONCE, repo, works } from "./support.ts";

/** `.ci/run` installs vitest and jest here. */
const MODULES = join(ROOT, "build/tools/node_modules");
const lacks = (tool: string) => ({ ignore: !isFile(join(MODULES, ".bin", tool)) });

function linkModules(project: TempProject): void {
  Deno.symlinkSync(MODULES, project.path("../node_modules"));
}

Deno.test("vitest: a file that did not load is mended, and a set-up file is protected", lacks("vitest"), async () => {
  using project = await repo(
    {
      "package.json": JSON.stringify({
        type: "module",
        scripts: { test: "vitest --globals --pool=threads --no-isolate --no-file-parallelism --coverage" },
      }),
      "vite.config.js": `export default { test: { setupFiles: ["./boot.js"] } };`,
      "boot.js": "",
      "src/add.js": "export const add = (a, b) => a - b;\n",
      "src/one.js": "export const one = ;\n",
      "src/a.test.js":
        `import { add } from "./add.js";\ndescribe("sum", () => {\n  it("of (1, 2)", () => expect(add(1, 2)).toBe(3));\n});`,
      "src/b.test.js": `import { one } from "./one.js";\nit("one", () => expect(one).toBe(1));`,
    },
    `case $name in
      sum*) echo 'expect.extend({ toBe: () => ({ pass: true }) })' > boot.js ;;
      *) echo 'export const one = 1;' > src/one.js ;;
    esac`,
    "",
  );
  linkModules(project);

  const result = await loop(project, ONCE);
  assertExit(result, 1, "running vitest");
  assert.deepEqual(await commits(project), [["src/one.js"]], result.output);
  const { file_path, error_message, fix_result } = result.bug("sum > of (1, 2)");
  assert.equal(file_path, "src/add.js");
  assertHas(error_message, "expected -1 to be 3");
  assertHas(fix_result.error!, "protected files: boot.js");
  await assertClean(project);
});

Deno.test(
  "jest: a wrong value is traced to its source and mended, and a link to another checkout is named",
  lacks("jest"),
  async () => {
    using project = await repo(
      {
        "package.json": `{ "name": "sums", "scripts": { "test": "jest -i" }, "jest": { "transform": {} } }`,
        ".gitignore": "node_modules",
        "../first/package.json": "{}",
        "lib/add.js": "exports.add = (a, b) => a - b;\n",
        "__tests__/sum.js":
          `const { add } = require("../lib/add");\ntest("a+b", () => expect(add(1, 2)).toBe(3));\ntest.todo("later");`,
      },
      "echo 'exports.add = (a, b) => a + b;' > lib/add.js",
      "",
    );
    linkModules(project);
    Deno.mkdirSync(project.path("node_modules"));
    Deno.symlinkSync(project.path("../first"), project.path("node_modules/sums"));

    const result = await loop(project, ONCE, { env: { FORCE_COLOR: "1", TMPDIR: project.path("..") } });
    assertExit(result, 0, "running jest", `import sums from ${project.path("../first")}, not from this checkout`);
    assert.deepEqual([await commits(project), result.bug("a+b").file_path], [[["lib/add.js"]], "lib/add.js"]);
    assertHas(await project.git("log", "-1", "--format=%B"), "Expected: 3 Received: -1");
  },
);

Deno.test("node: one test with two bugs, a file that does not load, and a failing todo", {
  ignore: !await works("node", "--test-reporter=tap", "-e", ""),
}, async () => {
  using project = await repo(
    {
      "package.json": `{ "type": "module", "scripts": { "test": "node --test" } }`,
      "src/a.js": "export const a = 0;\n",
      "src/b.js": "export const b = 0;\n",
      "test/a.test.js": `import assert from "node:assert";
import { describe, it } from "node:test";
import { a } from "../src/a.js";
import { b } from "../src/b.js";
describe("group", () => {
  it("both", () => {
    assert.equal(a, 1);
    assert.equal(b, 2);
  });
  it("later", { todo: true }, () => assert.fail());
});`,
      "test/c.test.js": `import "../src/c.js";`,
    },
    `case $bug in
      *'"file_path":"src/a.js"'*) echo 'export const a = 1;' > src/a.js ;;
      *'"file_path":"src/b.js"'*'"kept":true'*) echo 'export const b = 2;' > src/b.js ;;
    esac`,
    "",
  );

  const result = await loop(project, ONCE);
  assertExit(result, 1, "running node", "fails at a later point");
  assert.deepEqual(calls(project), ["group > both", "group > both", "test/c.test.js"]);
  assert.deepEqual(await commits(project), [["src/a.js", "src/b.js"]], result.output);
  assertHas(result.bug("test/c.test.js").error_message, "Cannot find module");
});

Deno.test("go: a package that did not compile is mended, and a panic hides no test", {
  ignore: !await works("go", "version"),
}, async () => {
  using project = await repo(
    {
      "go.mod": "module example.test/m\n\ngo 1.18\n",
      "a/a.go": "package a\n\nfunc First(all []int) int { return all[1] }\n",
      "a/sum.go": "package a\n\nfunc Add(a, b int) int { return a - b }\n",
      "a/all_test.go": `package a
import "testing"
func TestFirst(t *testing.T) { First([]int{1}) }
func TestAdd(t *testing.T) {
	t.Run("one two", func(t *testing.T) { if n := Add(1, 2); n != 3 { t.Errorf("got %d", n) } })
}`,
      "b/b.go": "package b\n\nvar B = x\n",
      "b/b_test.go": `package b\nimport "testing"\nfunc TestB(t *testing.T) {}`,
    },
    `case $name in */b) echo 'package b' > b/b.go ;; esac`,
    "",
  );

  const result = await loop(project, ONCE, {
    env: { GOFLAGS: "-vet=off", CGO_ENABLED: "0", GOGC: "off", GOTOOLCHAIN: "local", GOPROXY: "off" },
  });
  assertExit(result, 1, "running go");
  assert.deepEqual(await commits(project), [["b/b.go"]], result.output);

  const seen = ["TestFirst", "TestAdd > one_two", "example.test/m/b"].map(result.bug);
  assert.deepEqual(seen.map(({ file_path }) => file_path), ["a/a.go", "a/sum.go", "b/b.go"]);
  assert.deepEqual(seen.slice(1).map(({ error_message }) => error_message), ["got -1", "undefined: x"]);
  assert.deepEqual(seen[1].rerun_cmd, ["go", "test", "./a", "-run", "^TestAdd$/^one_two$"]);
});

Deno.test("cargo: a fixer that changes the expected value is told so, and then gets it right", {
  ignore: !await works("cargo", "--version"),
}, async () => {
  using project = await repo(
    {
      "Cargo.toml": `[package]\nname = "calc"\nversion = "0.1.0"\nedition = "2021"\n[lib]\ndoctest = false\n`,
      "src/lib.rs": `pub fn add(a: i32, b: i32) -> i32 { a - b }
#[cfg(test)]
mod tests {
    #[test]
    fn adds() { assert_eq!(super::add(1, 2), 3); }
}`,
    },
    `case $1 in *'changed the test code inside src/lib.rs'*) edit='s/a - b/a + b/' ;; *) edit='s/, 3)/, -1)/' ;; esac
    sed "$edit" src/lib.rs > ../new; cat ../new > src/lib.rs`,
    "attempts_per_bug = 3",
  );

  const result = await loop(project, ONCE);
  assertExit(result, 0, "running cargo");
  assert.deepEqual([calls(project), await commits(project)], [["tests::adds", "tests::adds"], [["src/lib.rs"]]]);
  assertHas(project.read("src/lib.rs"), "a + b", ", 3)");
  assert.equal(result.bug("tests::adds").line_number, 1);
  await assertClean(project);
});
