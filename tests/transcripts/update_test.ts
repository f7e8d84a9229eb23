import assert from "node:assert/strict";
import { assertExit, assertFailed } from "../support/assertions.ts";
import { suite, TempProject } from "../support/project.ts";
import { block, cramFile, page } from "./support.ts";

const IMITATIONS = String.raw`$ printf '%s\n' '> a' '$ false' '...' '${"```"}' 'b (re)' 'c ' '[1]'`;

/** Each file before and after `--update`. */
const FILES: Record<string, [before: string, after: string]> = {
  "test_many.md": [
    page({ A: "$ echo $$; echo new\n\\d+ (re)\nold\n[1]", B: "$ true", C: "$ pwd; false" }),
    page({ A: "$ echo $$; echo new\n\\d+ (re)\nnew", B: "$ true", C: "$ pwd; false\n<scratch>\n[1]" }),
  ],
  "test_windows.md": [
    "\ufeff## A  \r\n~~~~console \r\n$ echo a; \\ \r\n> echo b  \r\na  \r\nold\r\n~~~~  ",
    "\ufeff## A  \r\n~~~~console \r\n$ echo a; \\ \r\n> echo b  \r\na  \r\nb\r\n~~~~  ",
  ],
  "test_nested.md": [
    "## A\n- ```console\n  $ echo a\n  ```\n\n> ```console\n> $ echo b\n> ```\n",
    "## A\n- ```console\n  $ echo a\n  a\n  ```\n\n> ```console\n> $ echo b\n> b\n> ```\n",
  ],
  "test_imitations.md": [
    page({ A: IMITATIONS }),
    page({
      A: [
        IMITATIONS,
        ..."\\x3e a,\\x24 false,\\x2e..,\\x60``,b (re\\x29,c\\x20,\\x5b1]".split(",").map((line) => `${line} (esc)`),
      ].join("\n"),
    }),
  ],
  "moves_up.t": ["  $ echo '> false'\n  old\n  > false\n", "  $ echo '> false'\n  \\x3e false (esc)\n"],
  "windows.t": ["Prose\r\n  $ echo a", "Prose\r\n  $ echo a\r\n  a"],
  "plain.t": [
    "Prose\n  $ echo '$ a'\n  old\nMore\n  $ printf 'é'",
    "Prose\n  $ echo '$ a'\n  \\x24 a (esc)\nMore\n  $ printf 'é'\n  \\xc3\\xa9 (no-eol) (esc)",
  ],
};

Deno.test("--update rewrites expected output, and no other byte", async () => {
  const before = Object.fromEntries(Object.entries(FILES).map(([name, [text]]) => [name, text]));
  using project = new TempProject({
    ...suite(`[suite]\ntranscripts = ["badguys/tests/*.t"]`, before),
    "docs/real.md": page({ A: "$ echo a" }),
  });
  Deno.symlinkSync(project.path("docs/real.md"), project.path("badguys/tests/test_link.md"));
  Deno.chmodSync(project.path("docs/real.md"), 0o640);

  assertExit(await project.run(["--update", "-j", "2"]), 0, "updated badguys/tests/test_many.md");
  for (const [name, [, after]] of Object.entries(FILES)) {
    const bytes = Deno.readFileSync(project.path(`badguys/tests/${name}`));
    assert.equal(new TextDecoder("utf-8", { ignoreBOM: true }).decode(bytes), after);
  }
  assert.equal(project.read("docs/real.md"), page({ A: "$ echo a\na" }));
  assert.equal(Deno.statSync(project.path("docs/real.md")).mode! & 0o777, 0o640);
  assertExit(await project.run(["-j", "1"]), 0);
});

Deno.test("--update leaves alone what it cannot be sure of", async () => {
  const files = {
    "test_stops.md": page({ A: "$ echo a\n$ exit\n$ echo b\nb" }),
    "test_leaks.md": page({ A: "$ echo a; sleep 20 >/dev/null 2>&1 &" }),
    "test_mistyped.md": page({ A: "$ echo a\n$ true\n $ false", B: "$ true\n$false" }),
    "test_shared.md": block("$ echo $BADGUYS_TEST\nold") + page({ A: "$ true", B: "$ true" }),
    "edited.t": cramFile(`$ echo a; echo note >> "$TESTDIR/$TESTFILE"`),
  };
  using project = new TempProject(
    suite(`[suite]\ntranscripts = ["**/*.t"]\n[safety]\nleak_grace_seconds = 0.1`, files),
  );
  const report = await project.report(["--update", "-j", "1"]);

  assertFailed(report.test("test_stops[a]"), "assertion", "did not run");
  assertFailed(report.test("test_leaks[a]"), "leak");
  for (const name of ["a", "b"]) {
    assertFailed(report.test(`test_mistyped[${name}]`), "assertion", "if this is a command");
  }
  assertFailed(report.test("test_shared[b]"), "error", "another result in test_shared[a]");
  assertFailed(report.test("edited"), "error", "was edited during the run");
  for (const [name, text] of Object.entries(files)) {
    assert.equal(project.read(`badguys/tests/${name}`), name === "edited.t" ? `${text}note\n` : text);
  }
});
