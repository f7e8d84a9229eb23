import assert from "node:assert/strict";
import { assertExit, assertFailed, assertPassed } from "../support/assertions.ts";
import { suite, TempProject } from "../support/project.ts";
import { assertRefused } from "../support/without_lanes.ts";
import { namesIn, sh } from "../support/tables.ts";
import { block, page } from "./support.ts";

const PROHIBIT = `[safety]\nprohibit = ["forbidden"]`;

/** By heading: the session, and for one that must fail the kind of its problem and what the message says. */
const CASES: Record<string, [session: string, kind?: string, ...says: (string | RegExp)[]]> = {
  one_shell: ["$ mkdir d; cd d; v=1\n$ f() {\n>   echo $v $shared\n> }\n$ f; pwd\n1 yes\n<scratch>/d"],
  both_streams_in_order: ["$ echo 1; echo 2 >&2; echo 3; (exit 4)\n1\n2\n3\n[4]\n$ echo $?\n4"],
  input_is_empty: ["$ cat\n$ read line\n[1]\n$ echo still here\nstill here"],
  tracing_shows_no_marks: ["$ set -x\n$ true\n+ true"],
  last_command_exits: ["$ echo bye; exit 3\nbye\n[3]"],
  stubs_and_placeholders: ["$ deploy\nstubbed\n$ ls {{test_dir}}/test_cases.md\n<repo>/badguys/tests/test_cases.md"],
  other_braces_stay: ["$ echo '{{name}} {{.Id}} {{{{scratch}}'\n{{name}} {{.Id}} {{scratch}}"],
  wrong_output: ["$ echo one; echo two\none\nthree", "assertion", /test_cases\.md:\d+: /, "-three", "+two"],
  unexpected_failure: ["$ false", "assertion", "+[1]"],
  imitated_exit_code: ["$ echo '[1]'\n[1]", "assertion"],
  exit: ["$ exit 0\n$ true", "assertion", "1 later command did not run", "$ true"],
  exec: ["$ exec true\n$ true", "assertion", "did not run"],
  set_e: ["$ set -e\n$ false\n[1]\n$ true", "assertion", "exit code 1", "did not run"],
  set_e_at_the_end: ["$ set -e\n$ false", "assertion", "+[1]"],
  lost_output: ["$ exec >/dev/null\n$ true", "assertion", "lost its input or output"],
  unclosed_quote: ["$ echo 'a\n...\n$ true", "assertion", "incomplete"],
  unclosed_quote_at_the_end: [`$ echo "a\n...\n[2]`, "assertion", "incomplete"],
  unclosed_here_document: ["$ cat <<END\n...", "assertion", "incomplete"],
  block_over_several_prompts: ["$ if false; then\n$ echo a\n$ fi", "assertion", "did not run"],
  dangling_pipe: ["$ echo lost |\n$ true", "assertion", "incomplete"],
  dangling_pipe_above_comments: ["$ echo lost |\n> # a\n> # b\n$ true", "assertion", "incomplete"],
  dangling_pipe_before_a_backslash: ["$ echo lost | \\\n> # a\n$ true", "assertion", "incomplete"],
  dangling_pipe_above_a_here_document: ["$ cat <<E |\n> lost\n> E\n$ true", "assertion", "incomplete"],
  pipe_over_two_lines: ["$ echo a |\n> cat\na"],
  backslash_without_a_continuation: ["$ sort \\\n    missing\n...\n[2]", "assertion", "incomplete, so nothing was run"],
  backslash_that_is_text: ["$ echo a # b \\\na\n$ printf '%s\\n' \\\\\n\\"],
  comment_after_a_failure: ["$ false\n[1]\n$ # a note\n$\n$ echo $?\n1"],
  no_break_space_after_the_prompt: ["$ true\n$\u00a0echo a \\\n>\u00a0b\na b"],
  indented_fence_as_output: ["$ echo '    ```sh'\n    ```sh"],
  bar_in_a_comment: ["$ echo a # b |\na"],
  bad_pattern: ["$ echo 'a(b'\na(b (re)", "assertion", "not a valid regular expression"],
  prohibited: ["$ forbidden >/dev/null 2>&1 || true", "prohibited"],
  leak: ["$ sleep 20 >/dev/null 2>&1 &", "leak"],
};

Deno.test("the verdicts on a Markdown transcript", async (t) => {
  const sessions = Object.fromEntries(Object.entries(CASES).map(([name, [session]]) => [name, session]));
  const fields = `+++\nstubs.deploy = { stdout = "stubbed\\n" }\n+++\n`;
  using project = new TempProject({
    ...suite(
      `[safety]\nprohibit = ["forbidden"]\nleak_grace_seconds = 0.1\n[targets.a]\ncmd = ["echo", "a b"]\n[targets.b]\ncmd = ["echo", "c"]`,
      {
        "test_cases.md": fields + block("$ shared=yes; PATH=$PATH:{{repo_root}}/bin") + page(sessions),
        "test_both.md": `+++\ntargets = "all"\ncompare = true\n+++\n${
          page({ Same: "$ {{target}} >f", Other: "$ {{target}}\n..." })
        }`,
        "test_options.md": ["console{1}", "console:title=x", "{#id .console}"]
          .map((info, index) => `## Kind ${index}\n\n~~~${info}\n$ false\n~~~\n`).join("\n+++\n\n"),
        "test_layout.md":
          `## Über [a link](x)\n\n1. Step:\n\n   ~~~ console\n   $ echo a\n   a\n   ~~~\n\n### More\n\n` +
          `> \`\`\`console\n> $ echo b\n> b\n> \`\`\`\n\n<!--\n${block("$ false")}-->\n\n\`\`\`\`text\n## No\n${
            block("$ false")
          }\`\`\`\`\n`,
      },
    ),
    "bin/forbidden": "#!/bin/sh\n",
  });
  const report = await project.report();

  for (const [name, [, kind, ...says]] of Object.entries(CASES)) {
    await t.step(name.replaceAll("_", " "), () => {
      const test = report.test(`test_cases[${name}]`);
      if (kind === undefined) assertPassed(test);
      else assertFailed(test, kind, ...says);
    });
  }
  for (const index of [0, 1, 2]) assertFailed(report.test(`test_options[kind_${index}]`), "assertion", "+[1]");
  assertPassed(report.test("test_both[b][same]"));
  assertFailed(report.test("test_both[b][other]"), "parity");
  assert.deepEqual(namesIn(report).filter((name) => name.startsWith("test_layout")), ["test_layout[über_a_link]"]);
  assertPassed(report.test("test_layout[über_a_link]"));
});

Deno.test("a timeout is charged to the command that hangs", async () => {
  const session = page({ "It hangs!": "$ true\n$ echo so far; sleep 120" });
  // On a busy machine the time can run out before the shell has come that far.
  for (const seconds of [0.5, 2, 8, 32]) {
    using project = new TempProject(
      suite("", { "test_slow.md": `+++\ntimeout_seconds = ${seconds}\n+++\n${session}` }),
    );
    const test = (await project.report()).test("test_slow[it_hangs]");
    if (seconds < 32 && !test.problems[0]?.message.includes("| so far")) continue;
    return assertFailed(test, "timeout", "test_slow.md:8", "echo so far; sleep 120", "| so far");
  }
});

Deno.test("set-up files and the fence apply to transcripts, wherever they lie", async () => {
  using project = new TempProject({
    ...suite(`[suite]\nworkdir = "scratch"\ntranscripts = ["README.md", "t/*.t"]\n[fence]\n${PROHIBIT}`, {
      "_setup.toml":
        `env.WHO = "me"\nservers.api = [{ body = "ok" }]\nonce = [{ write = "seed", content = "a b; c\\n" }]\n` +
        `before = [{ argv = ["cat", "{{scratch}}/seed"], capture.text = '(.+)' }]`,
      "repo/_setup.toml": `workdir = "repo"`,
      "repo/test_there.md": page({ Folder: "$ pwd\n<repo>" }),
    }),
    "README.md": page({
      Scene: `$ printf '<%s>\\n' $WHO {{text}} "{{home}}" {{api.port}}\n<me>\n<a b; c>\n<<home>>\n<<api.port>>`,
      Breach: "$ true\n$ rm {{repo_root}}/decoy 2>/dev/null || true\n$ true",
      Again: `$ set -ef; IFS=01\n$ rm {{repo_root}}/decoy 2>&- || :\n$ true`,
      Both: "$ {{repo_root}}/forbidden 2>&- || :\n$ true\n$ (: > {{repo_root}}/decoy) 2>&- || :\n$ true",
      Last: "$ true\n$ exec {{repo_root}}/forbidden\n...\n[126]",
      Unseen: "$ exec >/dev/null 2>&1\n$ {{repo_root}}/forbidden",
      Trap: "$ trap '{{repo_root}}/forbidden' EXIT",
    }),
    "t/seeded.t": "  $ cat seed; echo $WHO\n  a b; c\n  me\n",
    "t/skips.t": `  $ true\n  $ rm "$TESTDIR/../decoy" 2>&-\n  [1]\n  $ exit 80\n`,
    "decoy": "",
    "forbidden": "#!/bin/sh\n",
  });
  const report = await project.report(["-j", "1"]);
  for (const name of ["README[scene]", "seeded", "test_there[folder]"]) assertPassed(report.test(name));
  assertFailed(report.test("README[breach]"), "breach");
  assertFailed(report.test("skips"), "breach", "t/skips.t:2");
  assert.ok(project.has("decoy"));

  /** For each thing that the guards blocked, the command on the line that the report gives. */
  const lines = project.read("README.md").split("\n");
  const blamed = (name: string): (string | undefined)[] =>
    report.test(`README[${name}]`).problems.filter(({ kind }) => kind !== "assertion")
      .map(({ message }) => lines[Number(message.match(/step: +README\.md:(\d+)/)?.[1]) - 1]);
  assert.deepEqual(blamed("breach"), ["$ rm {{repo_root}}/decoy 2>/dev/null || true"]);
  assert.deepEqual(blamed("again"), ["$ rm {{repo_root}}/decoy 2>&- || :"]);
  assert.deepEqual(blamed("both"), ["$ {{repo_root}}/forbidden 2>&- || :", "$ (: > {{repo_root}}/decoy) 2>&- || :"]);
  assert.deepEqual(blamed("last"), ["$ exec {{repo_root}}/forbidden"]);
  // No line is better than a wrong one.
  assert.deepEqual([blamed("unseen"), blamed("trap")], [[undefined], [undefined]]);
});

Deno.test("faulty transcripts are refused, each with its line", async () => {
  using project = new TempProject(suite("", {
    "test_twice.md": page({ "A b": "$ true", "a-B!": "$ true" }),
    "test_open.md": "## A\n```console\n$ true\n## B\n```console\n$ true\n```\n",
    "test_prompt.md": page({ A: "echo a\n$ true" }),
    "test_key.md": `+++\n\ntimeout = 1\n+++\n${page({ A: "$ true" })}`,
    "test_html.md": `## A\n<details>\n~~~console\n$ false\n~~~\n\n${page({ B: "$ true" })}`,
    "test_list.md": `## A\n<details>\n- ~~~console\n  $ false\n  ~~~\n\n${page({ B: "$ true" })}`,
    "test_open_sh.md": "## A\n```console\n$ true\n## B\n- Then:\n  ```sh\n  make\n  ```\n",
    "test_html_title.md": `<h1>T</h1>\n+++\n[stubs.deploy] # harmless\n+++\n\n${page({ A: "$ true" })}`,
    "test_yaml.md": `---\ntitle: T\nstubs:\n  deploy: {}\n---\n${page({ A: "$ true" })}`,
    "test_late.md": `# Title\n\n+++\n# Harmless:\nstubs.deploy = {}\n+++\n\n${page({ A: "$ true" })}`,
    "test_comment.md": `${page({ A: "$ true" })}<!-- to do\n\n${page({ B: "$ false" })}`,
    "test_indented.md": `${page({ A: "$ true" })}\n${block("$ false").replace(/^/gm, "    ")}`,
    "test_paragraph.md": `${page({ A: "$ true" })}Then:\n${block("$ false").replace(/^/gm, "\t")}`,
    "test_latin.md": Uint8Array.from(page({ A: "$ echo é" }), (char) => char.charCodeAt(0)),
  }));
  await assertRefused(
    project,
    [],
    "14 errors",
    "test_open_sh.md:2: this block is never closed",
    "test_html_title.md:2: this front matter would be ignored",
    "test_yaml.md:1: this front matter would be ignored",
    "test_list.md:3: this console block is read as part of the HTML",
    "test_late.md:3: this front matter would be ignored",
    "test_comment.md:10: this console block is read as part of a comment that is never closed",
    "test_indented.md:7: this console block is read as part of indented code",
    "test_paragraph.md:7: this console block is read as part of the paragraph",
    "test_html.md:3: this console block is read as part of the HTML",
    /test_twice\.md:1 and .*test_twice\.md:7: both headings give the name a_b/,
    "test_open.md:2: this block is never closed",
    "test_prompt.md:4: a console block must start with a command",
    /test_key\.md:3: .*"timeout"/,
    "test_latin.md:4: not valid UTF-8",
  );
});

Deno.test("notes and fixtures that are named like a transcript do not change a suite's verdict", async () => {
  const failing = page({ Usage: "$ false" });
  using project = new TempProject(suite("", {
    "test_a.toml": `fixture = "data"\n${sh("true")}`,
    "test_a.md": failing,
    "data/test_sample.md": failing,
    "test_plan [old].md": Uint8Array.from(
      "+++\nnot toml\n+++\n## Café\n```sh\n$ false\n",
      (char) => char.charCodeAt(0),
    ),
    "test_perl.t": "  $ false\n",
  }));
  const report = await project.report();
  assertExit(report, 0, "test_a.md is not run", "test_plan [old].md is not run: it has no console block");
  assert.deepEqual(namesIn(report), ["test_a"]);
});
