import assert from "node:assert/strict";
import { basename } from "node:path";
import { Capture } from "../../lib/process/capture.ts";
import { findProgram } from "../../lib/process/find_program.ts";
import { stackTraceIn } from "../../lib/steps/checks/explanation.ts";
import { QUICK } from "../support/cases.ts";
import { suite, TempProject } from "../support/project.ts";
import { checkVerdicts, filesOf, sh, type Table } from "../support/tables.ts";

const failing = (...argv: string[]) => `[[steps]]\nargv = ${JSON.stringify(argv)}\nexpect_rc = 1\n`;
/** The system's own starts several times quicker than one behind a version manager. */
const PYTHON = findProgram("python3", "/usr/bin", "/") ?? "python3";
const ACTIONABLE = `${QUICK}actionable = true\n`;

const GENERAL: Table = {
  message: [sh("echo 'no such file: x' >&2; exit 1", "expect_rc = 1")],
  message_on_stdout: [sh("echo 'no such file: x'; exit 1", "expect_rc = 1")],
  silence: [failing("false"), "unhelpful", "printed nothing"],
  nothing_readable: [sh("printf ' \\n\\033[0m\\0\\a'; exit 1", "expect_rc = 1"), "unhelpful", "printed nothing"],
  step_opts_out: [`${failing("false")}actionable = false`],
  success_may_be_silent: [sh("true", "expect_rc = [0, 1]")],
  step_opts_in: [sh("true", "actionable = true"), "unhelpful"],
  trace_amid_long_output: [
    sh("seq 200000; echo 'Traceback (most recent call last):'; seq 200000; exit 1", "expect_rc = 1"),
    "unhelpful",
  ],
};

const REAL: Record<string, Table> = {
  sh: GENERAL,
  python3: {
    exception: [failing(PYTHON, "-c", "open('nope')"), "unhelpful", "Python stack trace"],
    syntax_error: [failing(PYTHON, "-c", "def"), "unhelpful", "Python stack trace"],
    clean_exit: [failing(PYTHON, "-c", "raise SystemExit('nope: no such file')")],
  },
  node: {
    exception: [failing("node", "-e", "require('fs').readFileSync('nope')"), "unhelpful", "Node"],
    thrown_text: [failing("node", "-e", "throw 'nope'"), "unhelpful", "Node"],
    logged_error: [failing("node", "-e", "console.error(new Error('x')); process.exit(1)"), "unhelpful", "Node"],
    clean_exit: [failing("node", "-e", "console.error('nope: no such file'); process.exit(1)")],
  },
  [Deno.execPath()]: {
    coloured_exception: [failing(Deno.execPath(), "eval", "Deno.readFileSync('nope')"), "unhelpful", "Deno"],
    logged_error: [failing(Deno.execPath(), "eval", "console.error(new Error('x')); Deno.exit(1)"), "unhelpful"],
  },
};

Deno.test("suite.actionable judges what real programs print", async (t) => {
  const table: Table = {};
  for (const [program, tests] of Object.entries(REAL)) {
    const name = basename(program);
    if (!findProgram(program, Deno.env.get("PATH") ?? "", "/")) await t.step({ name, ignore: true, fn() {} });
    else for (const [title, test] of Object.entries(tests)) table[`${name}_${title}`] = test;
  }
  using project = new TempProject(suite(ACTIONABLE, filesOf(table)));
  await checkVerdicts(t, await project.report(), table);
});

const SAMPLES: [language: string | undefined, text: string][] = [
  ["Ruby", "/my app/t.rb:1:in `<main>': x (RuntimeError)\n"],
  ["Ruby", "t.rb:1:in `<main>': unhandled exception\n"],
  ["Ruby", "No such file\n/t.rb:1:in 'IO.read'\n/t.rb:1:in '<main>'\n"],
  [undefined, "t.rb:1: warning: in `f' nothing is returned (Style)\n"],
  ["Go", "panic: runtime error: index out of range [3] with length 0\n\ngoroutine 1 [running]:\nmain.main()\n"],
  ["Go", "fatal error: all goroutines are asleep - deadlock!\n\ngoroutine 1 [chan receive]:\r\n"],
  ["Rust", "\nthread 'main' (12701) panicked at m.rs:1:40:\ncalled `Option::unwrap()` on a `None` value\n"],
  ["Rust", "thread 'main' panicked at 'oops', src/main.rs:2:5\n"],
  ["JVM", `Exception in thread "main" java.lang.IllegalStateException: no\n\tat M.main(M.java:1)\n`],
  ["JVM", "java.lang.NumberFormatException: x\n\tat java.base/java.lang.Integer.parseInt(Integer.java:668)\n"],
  [undefined, "error: unexpected token\n  at line 3, column 7\n"],
  [undefined, "src/main.c:3:7: error: expected ';'\n"],
  [undefined, "the lock was taken\n  at 12:30:45\n"],
  [undefined, "hint: run with --traceback to see the stack; do not panic: nothing was lost\n"],
];

Deno.test("traces of Go, Rust and the JVM are known, and plain messages are not taken for one", () => {
  for (const [language, text] of SAMPLES) {
    assert.equal(stackTraceIn({ stdout: Capture.of(""), stderr: Capture.of(text) }), language, text);
  }
});
