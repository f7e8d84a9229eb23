import assert from "node:assert/strict";
import { runOf, type TestCase } from "../model/test_case.ts";
import { BugReport, diagnose, failsLater } from "./bug.ts";
import { SourceTree } from "./source_tree.ts";

const failed = (name: string, file: string, message: string, traceback: string, line?: number): TestCase => ({
  name,
  file,
  message,
  traceback,
  line,
  status: "failed",
});

function bugOf(files: Record<string, string>, ...tests: TestCase[]) {
  return new BugReport(runOf(tests), new SourceTree("/p", files), () => []).bugOf(tests[0]);
}

const PYTHON = {
  "shop/__init__.py": "from .cart import total\nfrom .tax import rate\n",
  "shop/cart.py": "from .tax import rate\n\ndef total(n):\n    return n * rate()\n",
  "shop/tax.py": "def rate():\n    return 3\n",
  "testing/helpers.py": "def same(a, b):\n    assert a == b\n",
  "tests/test_shop.py": "from shop import total\nfrom testing.helpers import same\n" +
    "def test_it():\n    same(total(1), 2)\n    same(total(2), 4)\n",
};

Deno.test("a wrong value leads to the function that the test calls, and never to a test helper", () => {
  const traceback = "tests/test_shop.py:4: in test_it\ntesting/helpers.py:2: in same";
  const bug = bugOf(PYTHON, failed("test_it", "tests/test_shop.py", "assert 3 == 2", traceback, 3));
  assert.deepEqual([bug.filePath, bug.lineNumber], ["shop/cart.py", 3]);
  assert.deepEqual(bug.suspects, ["shop/cart.py", "shop/__init__.py", "shop/tax.py"]);
});

Deno.test("the frames of vitest, Go and Rust are read", () => {
  const files = { "src/a.js": "", "a.test.js": "", "p/a.go": "", "p/a_test.go": "", "src/m.rs": "", "tests/it.rs": "" };
  const cases = [
    ["a.test.js", " ❯ boom src/a.js:2:12\n ❯ a.test.js:4:1", "src/a.js:2"],
    ["a.test.js", "Parse failure\nAt file: /src/a.js:1:13", "src/a.js:1"],
    ["p/a_test.go", "\t/go/src/runtime/panic.go:860 +0x13a\n\t/p/p/a.go:3\n\t/p/p/a_test.go:4 +0xa", "p/a.go:3"],
    ["tests/it.rs", "thread 'it' panicked at src/m.rs:7:24:\n  at ./tests/it.rs:1:17", "src/m.rs:7"],
  ];

  for (const [file, traceback, place] of cases) {
    const { filePath, lineNumber } = bugOf(files, failed("t", file, "", traceback));
    assert.equal(`${filePath}:${lineNumber}`, place);
  }
});

Deno.test("in a Rust file, a frame in the test module is not the source", () => {
  const files = {
    "src/lib.rs": "fn add() {}\n#[cfg(test)]\nmod tests {\n  #[test]\n  fn t() {\n    assert!(add());\n  }\n}",
  };
  const bug = bugOf(files, failed("tests::t", "src/lib.rs", "", "panicked at src/lib.rs:6:5:", 5));
  assert.deepEqual([bug.filePath, bug.lineNumber], ["src/lib.rs", 1]);
});

Deno.test("two crashes at one line are related, and so are three wrong values of one function", () => {
  const wrong = [1, 2, 3].map((n) =>
    failed(`t${n}`, "tests/test_shop.py", `assert ${n} == 0`, "tests/test_shop.py:4: in t")
  );
  assert.deepEqual(bugOf(PYTHON, ...wrong).relatedTests, ["t2", "t3"]);
  assert.deepEqual(bugOf(PYTHON, ...wrong.slice(1)).relatedTests, []);

  const crashes = [2, 2, 1].map((line, n) =>
    failed(`t${n}`, "tests/test_shop.py", "KeyError", `shop/tax.py:${line}: in rate`)
  );
  assert.deepEqual(bugOf(PYTHON, ...crashes).relatedTests, ["t1"]);
});

Deno.test("a test fails later if it gets past a line, or past a crash", () => {
  const tree = new SourceTree("/p", PYTHON);
  const at = (line: number, message: string, more = ""): Parameters<typeof failsLater>[0] => {
    const test = failed("test_it", "tests/test_shop.py", message, `tests/test_shop.py:${line}: in test_it\n${more}`, 3);
    return [test, diagnose(test, tree)];
  };

  assert.ok(failsLater(at(4, "assert 3 == 2"), at(5, "assert 6 == 4")));
  assert.ok(failsLater(at(4, "KeyError", "shop/tax.py:2: in rate"), at(4, "assert 3 == 2")));
  assert.ok(!failsLater(at(5, "assert 6 == 4"), at(4, "assert 3 == 2")));
  assert.ok(!failsLater(at(4, "assert 3 == 2"), at(4, "assert 9 == 2")));
  assert.ok(!failsLater(at(4, "KeyError", "shop/tax.py:1: in rate"), at(4, "KeyError", "shop/tax.py:2: in rate")));
});
