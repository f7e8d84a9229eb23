import assert from "node:assert/strict";
import { fillShell, hasWords } from "./shell_script.ts";

const VALUES = ["plain", "", "a  b", "$(echo run)`echo run`", `'"\\`, "*", "; echo run #", "a=b", "2", "-n", "$HOME é"];

/** Scripts that print their value once, in brackets. */
const SCRIPTS = [
  `printf '[%s]' @`,
  `printf '[%s]' "@"`,
  `printf '[%s]' '@'`,
  `printf %s "it's" >/dev/null; printf '[%s]' @`,
  `# it's a comment\nprintf '[%s]' @`,
  `printf %s "$(printf '[%s]' '@')"`,
  `printf %s \\' >/dev/null; printf '[%s]' @`,
  `unset v; printf '[%s]' $v@`,
  `printf '[%s]' @>&1`,
  `tr -d '\\n' <<END\n[@]\nEND`,
  `tr -d '\\n' <<'END'\n[@]\nEND`,
  `: <<END\nit's\nEND\nprintf '[%s]' @`,
];

Deno.test("a value stays one word of text, wherever it stands", () => {
  for (const value of VALUES) {
    const filled = SCRIPTS.map((script) => fillShell(script, /@/g, () => [value], "_v"));
    const { stdout } = new Deno.Command("sh", { args: ["-c", filled.join("\necho\n")] }).outputSync();
    assert.deepEqual(new TextDecoder().decode(stdout).split("\n"), SCRIPTS.map(() => `[${value}]`));
  }
});

Deno.test("a list gives a word for each entry, and plain words stay readable", () => {
  assert.equal(fillShell("@ x", /@/g, () => ["./tool", "-v"], "_v"), "./tool -v x");
});

Deno.test("a line break could end a quoted here-document, and is refused there", () => {
  assert.throws(() => fillShell("cat <<'END'\n@\nEND", /@/g, () => ["\nEND\necho run"], "_v"), RangeError);
});

Deno.test("words are found in a filled script, also those that went into variables", () => {
  const words = ["python3", "my tool.py"];
  assert.ok(hasWords(fillShell("echo | @>out", /@/g, () => words, "_v"), words));
  assert.ok(!hasWords("python3 tool.pyc; my-python3 tool.py", ["python3", "tool.py"]));
});
