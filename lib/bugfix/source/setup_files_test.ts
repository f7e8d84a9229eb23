import assert from "node:assert/strict";
import { setupFilesOf } from "./setup_files.ts";
import { SourceTree } from "./source_tree.ts";
import { TestCodeDetector } from "./test_code.ts";

Deno.test("a config's set-up files are found, with what only they import, but not the source that it names", () => {
  const tree = new SourceTree("/p", {
    "vite.config.js": `import shared from "./tools/shared.js";\nconst first = ["./boot/first"];
      export default { build: { lib: { entry: "src/a.js" } }, resolve: { alias: { b: "./src/b.js" } },
      test: { setupFiles: [...first, resolve(dir, "boot/second.js")], environment: "node", include: ["src/b.js"] } };`,
    "tools/shared.js": `export default { globalSetup: "./global.js" };`,
    "package.json":
      `{ "exports": { "require": "./src/a.js" }, "jest": { "setupFilesAfterEnv": ["<rootDir>/boot/jest.js"] },
      "scripts": { "pretest": "cp -r src/b.js dist", "test": "node --import ./boot/node.js --test" } }`,
    "pytest.ini": "[pytest]\naddopts = -p boot.plugin\n",
    "boot/first.js": `import "./more.js";\nimport "../src/a.js";`,
    "a.test.js": `import "./src/a.js";`,
    ...Object.fromEntries(
      [
        "tools/global.js",
        "boot/second.js",
        "boot/more.js",
        "boot/jest.js",
        "boot/node.js",
        "boot/plugin.py",
        "src/a.js",
        "src/b.js",
      ]
        .map((file) => [file, ""]),
    ),
  });

  const found = setupFilesOf(tree, []);
  assert.deepEqual(tree.files.filter((file) => !found.has(file)), ["a.test.js", "src/a.js", "src/b.js"]);
});

Deno.test("a helper is test code only if no source imports it, and it is not what is being tested", () => {
  const tree = new SourceTree("/p", {
    "calc.py": "import pkg.testing.used\ndef add(a, b):\n    assert a\n",
    "helpers.py": "def slug(text): pass\n",
    "checks.py": "def check_total(n):\n    assert n == 3\n",
    "testing/helpers.py": "def same(a, b): pass\n",
    "pkg/testing/used.py": "",
    "src/lib.rs": "mod real;\n#[cfg(test)]\nmod cases;",
    "src/real.rs": `const A: &str = include_str!("../fixtures/shipped.json");`,
    "fixtures/shipped.json": "",
    "fixtures/sum.json": "",
    "help.golden": "",
    "src/cases.rs": "",
    "tests/test_calc.py": "import calc, helpers, checks\nfrom testing import helpers\n",
  });
  const testCodeFor = (testFile: string) =>
    tree.files.filter((file) => new TestCodeDetector(tree, testFile).isFile(file));

  assert.deepEqual(testCodeFor("tests/test_calc.py"), [
    "checks.py",
    "testing/helpers.py",
    "fixtures/sum.json",
    "help.golden",
    "src/cases.rs",
    "tests/test_calc.py",
  ]);
  assert.ok(!testCodeFor("tests/test_checks.py").includes("checks.py"));
});
