import assert from "node:assert/strict";
import { assertFailed, assertHas, assertPassed } from "../support/assertions.ts";
import { suite, TempProject, tsTest } from "../support/project.ts";
import { assertRefused } from "../support/without_lanes.ts";

/** Each target runs one of its arguments as a script, under its own path. */
const TOOLS = { "bin/old": `eval "$1"`, "bin/new": `eval "$2"`, "bin/odd": `eval "$3"` };
const CONFIG = `[suite]\nworkdir = "scratch"\njobs = 1\n` +
  ["old", "new", "odd"].map((name) => `[targets.${name}]\ncmd = ["sh", "bin/${name}"]\n`).join("");

function step(scripts: string[], more = ""): string {
  return `[[steps]]\nargv = ${JSON.stringify(["{{target}}", ...scripts])}\n${more}\n`;
}

function two(head: string, old: string, rewritten = old, more = ""): string {
  return `targets = ["old", "new"]\n${head}\n${step([old, rewritten], more)}`;
}

function known(...entries: string[]): string {
  return `known_differences = [${entries.map((entry) => `{ ${entry}, reason = "why" }`).join(", ")}]`;
}

const ALL = `compare = "all"`;
const CASES = `cases = { a = { text = "same" }, b = { text = "other" } }`;
const longJson = (ms: number, bytes: number) => `printf '{"ms":${ms},"pad":"%0${bytes}d"}' 0`;

/** By name: the test, and what the failure of `new` says. Without that it must pass. */
const TABLE: Record<string, [string, ...(string | RegExp)[]]> = {
  stderr: [two(ALL, "echo no >&2", ":"), `stderr = "no\\n" (old)`],
  content: [two(ALL, "echo a > f", "echo b > f"), "files[f].content", /-a\n.*\+b/],
  binary: [two(ALL, "printf '\\377' > f", "printf '\\376' > f"), "files[f].content"],
  large_file: [two(ALL, "seq 300000 > f", "seq 300001 > f"), "files[f].content = 1988895 bytes"],
  mode: [two(ALL, ": > f; chmod 600 f", ": > f; chmod 640 f"), "files[f].mode = 0o640 (new)"],
  link: [two(ALL, "ln -s a l", "ln -s b l"), `files[l].link = "b" (new)`],
  type: [two(ALL, ": > x", "mkdir x"), "files[x].type = a folder (new)"],
  home: [two(ALL, ":", "mkdir ~/.tool; : > ~/.tool/rc"), "no files[~/.tool] (old)"],
  undone_later: [two(ALL, "echo a > f", "echo b > f") + step(["rm f", "rm f"]), "content at step 1 of 2"],
  places_and_names: [two(ALL, `echo "$0: in $PWD" | tee f >&2; ln -s "$PWD/f" ~/l`)],
  names_as_data: [two(ALL, "echo old", "echo new"), `stdout = "new\\n" (new)`],
  names_in_file: [two(ALL, "echo old: 1 > f", "echo new: 1 > f"), "files[f].content"],
  ignored_files: [two(`${ALL}\nignore = ["files[*.log]", "files[~/.c]"]`, "echo a > x.log", "mkdir ~/.c; : > ~/.c/x")],
  ignored_mode_only: [two(`${ALL}\nignore = ["files[*].mode"]`, "echo a > f", "echo b > f"), "files[f].content"],
  close_numbers_in_file: [two(`${ALL}\ntolerance = 0.1`, "echo 1.0 > f", "echo 1.05 > f")],
  only_listed: [two(`compare = ["files"]`, "echo a", "echo b")],
  any_code: [two(ALL, "exit 3", "exit 3", `expect_rc = "any"`)],
  any_code_differs: [two(ALL, "exit 3", "exit 4", `expect_rc = "any"`), "exit_code = 4 (new)"],
  long_output: [two(`compare = true\nignore = ["ms"]`, longJson(1, 2e6), longJson(22, 2e6))],
  known: [two(`${ALL}\n${known(`target = "new", field = "stderr"`)}`, ":", "echo no >&2")],
  known_and_more: [
    two(`${ALL}\n${known(`target = "new", field = "stdout.a"`)}`, `echo '{"a":1,"b":1}'`, `echo '{"a":2,"b":2}'`),
    "first in stdout.b",
  ],
  known_file_alone: [
    two(`${ALL}\n${known(`target = "new", field = "files[d].mode"`)}`, "mkdir -p d/d", "mkdir -m 701 d d/d"),
    "files[d/d].mode",
  ],
  stale: [two(`${ALL}\n${known(`target = "new", field = "stdout"`)}`, ":"), "new no longer differs in stdout", "why"],
};

Deno.test("every part of a result is compared", async (t) => {
  const inCases = (entry: string) => two(`${ALL}\n${CASES}\n${known(entry)}`, "echo same", "echo {{text}}");
  const pair = `targets: ["old", "new"]`;
  using project = new TempProject({
    ...TOOLS,
    ...suite(CONFIG, {
      ...Object.fromEntries(Object.entries(TABLE).map(([name, [toml]]) => [`test_${name}.toml`, toml])),
      "test_noted.toml": two(`compare = true`, "echo a >&2", ": > f"),
      "test_idle_ignore.toml": two(`compare = true\nignore = ["stderr"]`, ":"),
      "test_no_such_part.toml": two(`compare = ["replies"]`, ":"),
      "test_all_ignored.toml": two(`compare = ["stdout"]\nignore = ["stdout"]`, "echo a", "echo b"),
      "test_crash.toml": two(ALL, "kill -KILL $$", "kill -KILL $$", `expect_rc = "any"`),
      "test_too_long.toml": two(`compare = true\nignore = ["ms"]`, longJson(1, 34e6), "echo {}"),
      "test_some_case.toml": inCases(`target = "new", field = "stdout"`),
      "test_wrong_case.toml": inCases(`target = "new", case = "a", field = "stdout"`),
      "test_no_case.toml": inCases(
        `target = "new", field = "stdout", reason = "x" }, { target = "new", field = "stderr"`,
      ),
      "test_three.toml": `targets = "all"\n${ALL}\n${known(`target = "old", field = "stdout"`)}\n` +
        step(["echo 1", "echo 2", "echo 3"]),
      ...tsTest(
        "test_code",
        `${pair}, compare: ["exitCode", "files"], knownDifferences: [{ target: "new", field: "exitCode", reason: "x" }],
        run: (ctx) => [{ argv: [...ctx.target.cmd, ": > a", ": > b; exit 1"], expectRc: "any" }]`,
      ),
      ...tsTest("test_code_any", `run: () => [{ argv: ["true"], expectRc: "any" }]`),
      ...tsTest(
        "test_late_file",
        `${pair}, compare: "all", async run(ctx) {
          await ctx.runner.run(["true"]);
          Deno.writeTextFileSync("late", ctx.target.name.toUpperCase());
          return [];
        }`,
      ),
    }),
  });
  const report = await project.report();

  for (const [name, [, ...says]] of Object.entries(TABLE)) {
    await t.step(name.replaceAll("_", " "), () => {
      assertPassed(report.test(`test_${name}[old]`));
      if (says.length === 0) assertPassed(report.test(`test_${name}[new]`));
      else assertFailed(report.test(`test_${name}[new]`), "parity", ...says);
    });
  }
  await t.step("compare = true notes what it leaves out, and warns of an idle ignore", () => {
    assertPassed(report.test("test_noted[new]"));
    assertHas(report.test("test_noted[new]").notes!.join("\n"), "in stderr at step 1", "in files[f] at the end");
    assertHas(report.stderr, `warning: test_idle_ignore ignores "stderr", which is not compared`);
  });
  await t.step("what cannot be compared is no pass", () => {
    assertFailed(report.test("test_no_such_part[new]"), "error", "nothing was compared");
    assertFailed(report.test("test_all_ignored[new]"), "error", "ignore leaves out every part");
    assertFailed(report.test("test_crash[new]"), "assertion", "any exit code");
    assertFailed(report.test("test_too_long[new]"), "error", "too long for ignore", "32 MB");
    assertFailed(report.test("test_code_any"), "error", "allowed only where");
  });
  await t.step("a known difference holds for its case, or without one for at least one", () => {
    for (const name of ["a", "b"]) assertPassed(report.test(`test_some_case[new][${name}]`));
    assertFailed(report.test("test_wrong_case[new][a]"), "parity", "no longer differs");
    assertFailed(report.test("test_wrong_case[new][b]"), "parity", "first in stdout");

    const failed = report.tests.filter(({ name, status }) => name.startsWith("test_no_case") && status === "failed");
    assert.equal(failed.length, 1);
    assertFailed(failed[0], "parity", "no longer differs in stderr in any case");
  });
  await t.step("excusing one target leaves the others compared", () => {
    assertPassed(report.test("test_three[old]"));
    assertFailed(report.test("test_three[odd]"), "parity", "odd differs from new");
  });
  await t.step("in TypeScript too, up to the end of the test", () => {
    assertFailed(report.test("test_code[new]"), "parity", "no files[a] (new)");
    assertFailed(report.test("test_late_file[new]"), "parity", "files[late].content at the end of the test");
  });
});

Deno.test("a comparison that contradicts itself is refused", async () => {
  const mistakes = [
    [`compare = true\n${known(`target = "new", field = "stderr"`)}`, `"stderr" is not compared`],
    [`${ALL}\n${known(`target = "nwe", field = "stderr"`)}`, `a target "nwe"`],
    [`${ALL}\n${known(`target = "new", case = "x", field = "stderr"`)}`, `no case "x"`],
    [`${ALL}\n${known(`target = "new", field = "mode"`)}`, `"mode" is no field`],
    [`${ALL}\nignore = ["files.x"]`, `"files.x" names no file`],
    [`compare = ["stdout"]\nignore = ["stderr"]`, `"stderr" is not compared anyway`],
    [`${ALL}\nmutations = 5`, "no files to vary"],
  ];
  const tests = mistakes.map(([head], index) => [`test_${index}.toml`, two(head, ":")]);
  using project = new TempProject(suite(CONFIG, Object.fromEntries(tests)));
  await assertRefused(project, [], "nothing was run", ...mistakes.map(([, says]) => says));

  const reading = `[[steps]]\nargv = ["cat", "{{input}}"]`;
  project.write(suite(CONFIG, {
    "test_0.toml": two(`compare = true\nignore = ["exit_code"]`, ":", ":", `expect_rc = "any"`),
    "test_1.toml": `cases_from = "absent/*"\n${reading}`,
    "test_2.toml": `cases_from = "*.toml"\n[[steps]]\nargv = ["true"]`,
    "test_3.toml": reading,
    "test_4.toml": two(known(`target = "new", field = "stdout"`), ":"),
    "test_5.toml": two(`compare = ["sterr"]`, ":"),
  }));
  await assertRefused(
    project,
    [],
    `"any" exit code is allowed only`,
    `"absent/*" matches no file`,
    "no step uses {{input}}",
    "{{input}} has no value",
    "compares nothing",
    "sterr",
  );
});
