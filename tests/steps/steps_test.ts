import { type Case, checkCases, QUICK, suiteOf } from "../support/cases.ts";
import { TempProject } from "../support/project.ts";

const plan = (steps: string, fails?: string, ...says: (string | RegExp)[]): Case => ({
  run: `return [${steps}];`,
  fails,
  says,
});

const COMMANDS: Record<string, Case> = {
  "an empty plan passes": plan(""),
  "a list of exit codes": plan(`sh("exit 3", { expectRc: [2, 3] })`),
  "a wrong exit code": plan(`sh("exit 3")`, "assertion", /expected: exit code 0\n *actual: +exit code 3/),
  "a success that should fail": plan(`sh("", { expectRc: 1 })`, "assertion", "should have failed"),
  "no shell": plan(`{ argv: ["echo", "$HOME", "*", "", "a  b"], stdout: { equals: "$HOME *  a  b\\n" } }`),
  "cwd and env": plan(`sh("mkdir d; : > d/f"), sh("ls; echo $A", { cwd: "d", env: { A: "b" }, stdout: "f\\nb\\n" })`),
  "stdin ends at once": plan(`{ argv: ["cat"], stdout: { equals: "" } }`),
  "stdin, read or not": plan(
    `sh("wc -c", { stdin: "x".repeat(1e6), stdout: "1000000" }), sh("", { stdin: "x".repeat(1e6) })`,
  ),
  "a missing program": plan(`{ argv: ["no-such-tool"], expectRc: [1, 126, 127] }`, "spawn_error", "not found on PATH"),
  "a file that is not executable": plan(`sh(": > f"), { argv: ["./f"], expectRc: 126 }`, "spawn_error", "chmod +x"),
  "a missing cwd": plan(`sh("", { cwd: "gone" })`, "spawn_error", "gone does not exist"),
  "a signal is no exit code": plan(`sh("kill -9 $$", { expectRc: [9, 137] })`, "assertion", "killed by SIGKILL"),
  "an expected signal": plan(`sh("kill $$", { expectSignal: "SIGTERM" })`),
  "an exit code is no signal": plan(`sh("exit 143", { expectSignal: "SIGTERM" })`, "assertion", "killed by SIGTERM"),
  "a step's timeout": plan(`sh("sleep 30", { timeoutSeconds: 0.1, expectRc: 143 })`, "timeout", "after 0.1s"),
  "a timeout is not the expected signal": plan(
    `sh("exec sleep 30", { timeoutSeconds: 0.1, expectSignal: "SIGTERM" })`,
    "timeout",
  ),
  "the first failure ends the plan": plan(`sh("exit 1"), { argv: ["no-such-tool"] }`, "assertion", "1 of 2"),
  "a misspelt key": plan(`sh("exit 1", { expectRC: 1 })`, "error", "step 1", `did you mean "expectRc"?`),
  "a misspelt key of one of two tables": plan(`sh("", { background: "b", ready: { pth: "x" } })`, "error", `"path"?`),
  "a step that is none": plan(`"true"`, "error", "this is not a step"),
  "no plan": { run: "", fails: "error", says: ["run() returned undefined, not a plan"] },
  "ctx.runner": {
    run: `assert.deepEqual(await ctx.runner.run(["sh", "-c", "cat; echo e >&2; exit 4"], { stdin: "in" }),
      { code: 4, signal: null, stdout: "in", stderr: "e\\n" }); return [];`,
  },
  "a function that returns a step": plan(`{ fn: async () => [sh("exit 1")] }`, "error", "would never run"),
  "a function that returns a file step": plan(`{ fn: () => ({ file: "f", content: "x" }) }`, "error", "never run"),
  "a function that returns a function": plan(`{ fn: () => assert.fail }`, "error", "returned a function"),
  "a function that returns false": plan(`{ fn: async () => 1 === 2 }`, "error", "returned false", "by throwing"),
  "console.assert that holds": plan(`{ fn: () => console.assert(true, "no") }`),
  "console.assert that does not": plan(`{ fn: () => console.assert(false, "why") }`, "error", "assert failed why"),
  "a list inside argv": plan(`{ argv: [ctx.runnerCmd, "x"] }`, "error", "spread it with ..."),
  "a generator": plan(`{ *fn() { assert.fail(); } }`, "error", "would never run"),
  "a function's other results": plan(`{ fn: () => ctx.runner.run(["true"]) }, { fn: () => [1, null] }`),
  "a function's assertion": plan(`{ name: "by hand", fn: async () => assert.equal(1, 2) }`, "assertion", "by hand"),
};

const FILES: Record<string, Case> = {
  "write, then check": plan(
    `{ write: "d/f", content: "é" }, { pathExists: "d" }, { file: "d/f", content: { equals: "é" } }, { pathAbsent: "d/f/g" }`,
  ),
  "a mode, also on a file that is there": plan(
    `sh(": > f"), { write: "f", content: "#!/bin/sh\\necho hi", mode: 0o755 }, { argv: ["./f"], stdout: "hi" }`,
  ),
  "a missing path": plan(`sh(": > near"), { pathExists: "far" }`, "assertion", "far does not exist", "holds near"),
  "a broken link does not exist": plan(`sh("ln -s no l"), { pathExists: "l" }`, "assertion", "broken symlink"),
  "nor is it absent": plan(`sh("ln -s no l"), { pathAbsent: "l" }`, "assertion", "a symlink"),
  "a path that cannot be checked": plan(`sh("ln -s l l"), { pathAbsent: "l/f" }`, "error", "cannot check"),
  "a missing file has no content": plan(`{ file: "f", content: { notContains: "x" } }`, "assertion", "no file f"),
  "a pipe is not read": plan(`sh("mkfifo f"), { file: "f", content: "x" }`, "assertion", "special file"),
  ...Deno.build.os === "linux" && Object.fromEntries(
    [`pathAbsent: "/proc/1"`, `pathExists: "/proc/1"`, `file: "/proc/version", content: "Linux"`]
      .map((keys) => [`${keys} is out of reach`, plan(`{ ${keys} }`, "error", "under /proc", "use a command step")]),
  ),
  "a write that fails": plan(`sh("mkdir f"), { write: "f", content: "" }`, "error", "cannot write f"),
};

const absent = (path: string) => `{ write: "sub/a.tmp", content: "" }, { pathAbsent: "${path}" }`;

/** `pathAbsent` does not pass just because nothing expanded its path. */
const LITERAL: Record<string, Case> = {
  "a pattern that matches": plan(absent("sub/*.tmp"), "assertion", "sub/*.tmp matches something", "a.tmp"),
  "one that does not": plan(absent("sub/*.lock")),
  "a placeholder": plan(absent("{{scratch}}/sub/a.tmp"), "error", "only TOML has"),
  "the same as an argument": plan(`{ argv: ["echo", "{{scratch}}/a"], stdout: "{{scratch}}" }`),
};

const on = (matcher: string, fails?: string, ...says: string[]): Case =>
  plan(`sh("echo one; echo two; echo err >&2", { stdout: ${matcher} })`, fails, ...says);

const MATCHERS: Record<string, Case> = {
  "all checks hold": on(`{ contains: ["one", "two"], notContains: ["err"], equals: "one\\ntwo\\n", matches: "^two$" }`),
  "the other stream does not count": on(`"err"`, "assertion", `stdout does not contain "err"`),
  "a substring is no pattern": on(`"o.e"`, "assertion"),
  "every entry of contains": on(`{ contains: ["one", "three"] }`, "assertion", `"three"`),
  "every entry of notContains": on(`{ notContains: ["three", "tw"] }`, "assertion", `contains "tw"`, `"two"`),
  "every check of a table": on(`{ contains: "one", matches: /^two/ }`, "assertion", "does not match /^two/"),
  "equals shows a diff": on(`{ equals: "one\\n2\\n" }`, "assertion", "-2", "+two"),
  "a global RegExp keeps no state": { run: `const step = sh("echo a", { stdout: /a/g }); return [step, step];` },
  "bytes that are not UTF-8": plan(
    `sh("printf 'a\\\\377\\\\0b'", { stdout: { contains: ["a", "b"], matches: /b$/ } })`,
  ),
  "such bytes equal no text": plan(`sh("printf '\\\\377'", { stdout: { equals: "\\ufffd" } })`, "assertion"),
  ...Object.fromEntries(
    [`""`, "{}", "{ contains: [] }", `{ notContains: [""] }`, "{ contains: undefined }", "/.*/"]
      .map((matcher) => [`${matcher} is an error`, on(matcher, "error", "asserts nothing")]),
  ),
};

const UNSET: Record<string, Case> = {
  "as an argument": plan(`{ argv: ["true", ctx.issueId] }`, "error", "ctx.issueId", "suite.issue_id"),
  "inside a path": plan(`{ pathAbsent: "issue_" + ctx.issueId }`, "error", `"issue_undefined"`, "suite.issue_id"),
  "in ctx.runner": plan(`{ fn: () => ctx.runner.run(["true", "-i" + ctx.issueId]) }`, "error", "suite.issue_id"),
  "anywhere else": plan(`{ fn: () => ctx.issueId.length }`, "error", "TypeError", "suite.issue_id"),
  "with a default": plan(`{ argv: ["echo", ctx.issueId ?? "7"], stdout: { notContains: "undefined" } }`),
  "a copy of ctx is no use of it": plan(`{ argv: ["echo", "undefined", { ...ctx }.runId] }`),
  "nor is there a target": plan(`{ argv: ctx.target.cmd }`, "error", "ctx.target, which is not set"),
};

/** It uses up its lane, so it comes last. */
const TIMEOUT: Record<string, Case> = {
  "a test's timeout": { ...plan(`sh("trap '' TERM; sleep 30")`, "timeout", "sleep 30"), fields: "timeoutSeconds: 1" },
};

const TOPICS = {
  "command steps": COMMANDS,
  "file steps": FILES,
  "literal paths": LITERAL,
  "matchers": MATCHERS,
  "an unset issue id": UNSET,
  "timeouts": TIMEOUT,
};

Deno.test("steps", async (t) => {
  const cases = Object.fromEntries(
    Object.entries(TOPICS).flatMap(([topic, own]) =>
      Object.entries(own).map(([title, one]) => [`${topic}: ${title}`, one])
    ),
  );
  using project = new TempProject(suiteOf(QUICK, cases));
  await checkCases(t, await project.report(), cases);
});
