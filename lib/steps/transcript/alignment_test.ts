import assert from "node:assert/strict";
import { toByteText, type TranscriptDialect } from "../../model/transcript.ts";
import { fits, revise, rewrittenLines } from "./alignment.ts";
import { NOTATIONS, type PrintedLine } from "./notation.ts";

function printed(output: string, code = 0): PrintedLine[] {
  const texts = output.split("\n");
  const lines = texts.map((text, at): PrintedLine => ({
    text,
    unmasked: text,
    kind: at < texts.length - 1 ? "line" : "no-eol",
  }));
  if (output === "" || output.endsWith("\n")) lines.pop();
  return code ? [...lines, { text: `[${code}]`, unmasked: `[${code}]`, kind: "exit" }] : lines;
}

function accepts(dialect: TranscriptDialect, expected: string[], output: string, code = 0): boolean {
  return fits(NOTATIONS[dialect].read(expected.map(toByteText)), printed(toByteText(output), code));
}

Deno.test("what the lines of a Markdown transcript match", () => {
  const cases: [boolean, string[], string, number?][] = [
    [true, ["a", "...", "z"], "a\nz\n"],
    [true, ["...", "b", "...", "b", "[2]"], "a\nb\nb\nc\nb\n", 2],
    [false, ["...", "b"], "b\nc\n"],
    [false, ["..."], "a\n", 1],
    [false, ["* (glob)"], "", 1],
    [false, ["[1]"], "[1]\n"],
    [true, ["[1]", "[1]"], "[1]\n", 1],
    [true, ["[2024]"], "[2024]\n"],
    [false, [], "\n"],
    [false, ["a"], "a"],
    [true, ["a (no-eol)"], "a"],
    [false, ["a (no-eol)"], "a (no-eol)\n"],
    [true, ["a\\tb (no-eol) (esc)"], "a\tb"],
    [true, ["a\\tb (esc) (no-eol)"], "a\tb"],
    [true, ["caf? \\* (glob)  "], "café *\n"],
    [true, ["? - 🎉 (glob)"], "🚀 - 🎉\n"],
    [false, ["a|b (re)"], "ab\n"],
    [false, ["( (re)"], "(\n"],
    [false, ["a)|(b (re)"], "a and more\n"],
    [true, ["a  "], "a\n"],
    [true, ["a  "], "a  \n"],
    [false, ["a"], "a \n"],
    [false, ["a"], "a\r\n"],
  ];
  for (const [verdict, ...one] of cases) assert.equal(accepts("markdown", ...one), verdict, JSON.stringify(one));
});

Deno.test("the lines of a cram file match as they do under cram", () => {
  const cases: [boolean, string[], string, number?][] = [
    [false, ["..."], "a\n"],
    [true, ["[1]"], "[1]\n"],
    [true, ["[*] (glob)"], "", 3],
    [true, ["é"], "é\n"],
    [true, ["\\xc3\\xa9 (esc)"], "é\n"],
    [true, ["a\\\\tb \\(esc\\) (re)"], "a\tb\n"],
    [true, ["(?P<x>a)(?P=x)b{,2}[]]\\Z (re)"], "aab]\n"],
    [true, ["(?i)abc (re)"], "ABC\n"],
    [true, ["(?si)a(?#note)b{,} (re)"], "ABB\n"],
    [true, ["[^[]+[[]a[^]]*] (re)"], "x [ab]\n"],
    [false, ["[^[][a-z]* (re)"], "12\n"],
    [true, ["[{,1}] (re)"], ",\n"],
    [false, ["[{,1}] (re)"], "0\n"],
    [false, ["a)|(b (re)"], "a and more\n"],
    [false, ["a "], "a\n"],
  ];
  for (const [verdict, ...one] of cases) assert.equal(accepts("cram", ...one), verdict, JSON.stringify(one));
});

Deno.test("a revision keeps the patterns that still match", async () => {
  const cases: [string[], string, number, string[]][] = [
    [["pid \\d+ (re)", "old", "* s (glob)"], "new\npid 7\n3 s\n", 1, ["new", "pid \\d+ (re)", "* s (glob)", "[1]"]],
    [["a", "...", "old"], "a\n1\n2\nnew\n", 0, ["a", "...", "new"]],
    [["old", "...", "[1]"], "new\n1\n2\n", 2, ["new", "...", "[2]"]],
    [["a", "...", "old"], `a\n${"x\n".repeat(5000)}new\n`, 0, ["a", "...", "new"]],
    [["[1]", "b"], "[1]\n", 0, ["\\x5b1] (esc)"]],
    [["old", "> a", "> b"], "> a\n> b\n", 0, ["\\x3e a (esc)", "> b"]],
    [["old", ">\xc2\xa0a"], ">\xc2\xa0a\n", 0, ["\\x3e\xc2\xa0a (esc)"]],
  ];
  for (const [expected, output, code, wanted] of cases) {
    assert.deepEqual(
      rewrittenLines(expected, await revise(NOTATIONS.markdown, expected, printed(output, code))),
      wanted,
    );
  }
});

Deno.test("whatever is printed, what is written for it matches it and nothing else", () => {
  const pieces = [
    "$",
    ">",
    " ",
    "\t",
    "...",
    "[1]",
    "```",
    " (re)",
    " (glob)",
    " (esc)",
    " (no-eol)",
    "\\",
    "x41",
    "\xff",
    "\r",
    "*",
    "\xc3\xa9",
  ];
  let seed = 1;
  const below = (limit: number) => (seed = seed * 48271 % 2147483647) % limit;
  const line = () =>
    printed(Array.from({ length: 1 + below(3) }, () => pieces[below(pieces.length)]).join("") + ["\n", ""][below(2)]);

  for (let round = 0; round < 3000; round++) {
    const [one, other] = [line(), line()];
    for (const notation of Object.values(NOTATIONS)) {
      assert.ok(fits(notation.read(one.map(notation.write)), one), JSON.stringify(one));
    }
    const written = one.map(NOTATIONS.markdown.write);
    assert.doesNotMatch(written[0], /^(?:[$>](?:\s|$)|\s*```)|[ \t]$/);
    assert.equal(
      fits(NOTATIONS.markdown.read(written), other),
      JSON.stringify(one) === JSON.stringify(other),
      written[0],
    );
  }
});
