import assert from "node:assert/strict";
import { withoutColours } from "../model/message.ts";
import type { TestCase } from "../model/test_case.ts";
import { SourceTree } from "../source/source_tree.ts";
import { parseCargoReport } from "./cargo_report.ts";
import { parseGoReport } from "./go_report.ts";
import { parseJestReport } from "./jest_report.ts";
import { parseJunit } from "./junit_xml.ts";

const lines = (...items: unknown[]) =>
  items.map((item) => typeof item === "string" ? item : JSON.stringify(item)).join("\n");
const brief = (cases: TestCase[]) =>
  cases.map(({ name, file, status, message }) => [name, file, status, message].join("|"));

Deno.test("go: a subtest's message, a crash without a verdict, and an older release's build error", () => {
  const tree = new SourceTree("/p", {
    "go.mod": "module m",
    "a/a_test.go": "func TestA(t\nfunc TestB(t\n\n\tt.Log(1)",
  });
  const event = (Action: string, Test?: string, Output?: string) => ({ Action, Package: "m/a", Test, Output });
  const output = lines(
    "b/b.go:2:22: undefined: x",
    "FAIL\tm/b [build failed]",
    event("run", "TestA"),
    event("output", "TestA/x", "=== RUN   TestA/x\n    a_test.go:4: 1\n    a_test.go:3: got -1\n        want 3\n"),
    event("fail", "TestA/x"),
    event("fail", "TestA"),
    event("run", "TestB"),
    event("output", undefined, "fatal error: stack overflow\n"),
    event("fail"),
  );

  assert.deepEqual(brief(parseGoReport(output, tree).filter((test) => !test.failsThroughStep)), [
    "m/b||failed|undefined: x",
    "TestA > x|a/a_test.go|failed|got -1\nwant 3",
    "TestB|a/a_test.go|failed|fatal error: stack overflow",
  ]);
});

Deno.test("cargo: a test's own output is no verdict, and an abort or a compile error is a failure", () => {
  const tree = new SourceTree("/p", { "src/lib.rs": "", "src/m.rs": "fn t() {}", "tests/it.rs": "" });
  const artifact = (kind: string, src: string, executable: string | null) => ({
    reason: "compiler-artifact",
    manifest_path: "/p/Cargo.toml",
    target: { kind: [kind], name: "c", src_path: `/p/${src}` },
    executable,
  });
  const output = lines(
    artifact("lib", "src/lib.rs", null),
    artifact("lib", "src/lib.rs", "/t/c-1"),
    artifact("test", "tests/it.rs", "/t/it-2"),
    "     Running unittests src/lib.rs (t/c-1)",
    "test m::tests::t ... FAILED\ntest i ... ignored, why\n\nfailures:\n\n---- m::tests::t stdout ----\ntest fake ... ok",
    "thread 'x' (7) panicked at src/m.rs:7:5:\nwrong\nstack backtrace:\n\nfailures:\n    m::tests::t\n\ntest result: FAILED.",
    "     Running tests/it.rs (t/it-2)",
    "thread 'deep' (8) has overflowed its stack\n  process didn't exit successfully: `it` (signal: 6)",
    "   Doc-tests c",
    "test src/lib.rs - add (line 2) ... ok\ntest result: ok.",
  );
  assert.deepEqual(brief(parseCargoReport(output, tree)), [
    "i|src/lib.rs|skipped|",
    "m::tests::t|src/m.rs|failed|wrong",
    "tests/it.rs|tests/it.rs|failed|thread 'deep' has overflowed its stack",
    "doctest of add|src/lib.rs|passed|",
  ]);

  const error = { reason: "compiler-message", message: { level: "error", message: "no x", rendered: "", spans: [{}] } };
  assert.deepEqual(brief(parseCargoReport(lines(error), tree)), ["cargo build||failed|no x"]);
});

Deno.test("jest: a todo is skipped, and a file that fails outside its tests is a failure", () => {
  const testResults = [{
    name: "/p/a.test.js",
    status: "failed",
    message: "  ● Test suite failed to run\n\n    no module\n\n      at x (a.js:1:1)",
    assertionResults: [{ ancestorTitles: ["g"], title: "t", status: "todo" }],
  }];
  assert.deepEqual(brief(parseJestReport(JSON.stringify({ testResults }), "/p")), [
    "g > t|a.test.js|skipped|",
    "a.test.js|a.test.js|failed|no module",
  ]);
});

Deno.test("JUnit: a failing todo is no failure, Go's message is in the text, and colours are dropped", () => {
  const cases = parseJunit(`<testsuite><testcase name="a"><skipped type="todo"/><failure message="x"/></testcase>
    <testcase name="b"><failure message="Failed">=== RUN   b\n  b_test.go:3: got 1</failure></testcase></testsuite>`);
  assert.deepEqual(brief(cases), ["a||skipped|", "b||failed|b_test.go:3: got 1"]);
  assert.equal(withoutColours("#x1B[1m#x1B[31mE\x1b[0m"), "E");
});
