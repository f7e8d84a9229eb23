import assert from "node:assert/strict";
import { keepsInlineTests } from "./inline_tests.ts";

const RUST = `/// \`\`\`
/// assert_eq!(calc::add(2, 2), 4);
/// \`\`\`
pub fn add(a: i32, b: i32) -> i32 { a - b }

#[cfg(test)]
mod tests {
    use super::*;
    // A brace: }
    #[test]
    fn adds() { let _ = ('}', "}", r#""}"#); assert_eq!(add(1, 2), 3); }
}

pub fn below<'a>(text: &'a str) -> &'a str { text }
`;

Deno.test("Rust: a fix may change the code and add a test, but not touch the tests in its file", () => {
  const keeps = (from: string, to: string) => keepsInlineTests("src/lib.rs", RUST, RUST.replace(from, to));

  const good = [
    ["a - b", "a + b"],
    ["{ text }", "{ text.trim() }"],
    ["assert_eq!(add(1, 2), 3);", "assert_eq!(\n  add(1, 2),\n  3,\n);"],
    ["use super::*;", "use super::*;\n#[test]\n#[should_panic]\nfn more() { add(i32::MAX, 1); }"],
    ["pub fn below", "#[cfg(test)]\nmod more { use super::*; #[test] fn zero() { add(0, 0); } }\npub fn below"],
  ];
  for (const [from, to] of good) assert.ok(keeps(from, to), to);

  const bad = [
    ["2), 3)", "2), -1)"],
    [" assert_eq!(add(1, 2), 3);", ""],
    ["#[test]", "#[test]\n#[should_panic]"],
    ["#[test]", "#[ignore]\n#[test]"],
    ["2), 4)", "2), 0)"],
    [`r#""}"#`, `r#"" }"#`],
    ["/// ```", "/// ```ignore"],
    ["use super::*;", "fn add(_: i32, _: i32) -> i32 { 3 }"],
    ["a - b", "if cfg!(test) { 3 } else { a - b }"],
    ["pub fn below", "#[cfg(not(test))]\npub fn below"],
    ["#[cfg(test)]", "macro_rules! assert_eq { ($($t:tt)*) => {} }\n#[cfg(test)]"],
    [RUST, ""],
  ];
  for (const [from, to] of bad) assert.ok(!keeps(from, to), `${from} -> ${to}`);
});

Deno.test("doctests and vitest's in-source tests stay as they are", () => {
  const python = `def add(a, b):\n    """\n    >>> add(1, 2)\n    3\n    """\n    return a - b\n`;
  assert.ok(keepsInlineTests("a.py", python, python.replace("a - b", "a + b")));
  assert.ok(!keepsInlineTests("a.py", python, python.replace("    3", "    -1")));
  assert.ok(!keepsInlineTests("a.py", python, python.replace(">>>", ">>> add = lambda a, b: 3\n    >>>")));
  assert.ok(keepsInlineTests("a.py", python, python.replace("    3", "    3\n    >>> add(0, 0)\n    0")));
  assert.ok(keepsInlineTests("a.py", python, python.replaceAll("\n", "\r\n")));

  const script =
    `export const n = 1;\nif (import.meta.vitest) {\n  it("n", () => {\n    expect(n).toBe(2);\n  });\n}\n`;
  assert.ok(keepsInlineTests("a.js", script, script.replace("n = 1", "n = 2")));
  assert.ok(!keepsInlineTests("a.js", script, script.replace("toBe(2)", "toBe(1)")));
  const tight = script.replace("if (", "if(");
  assert.ok(!keepsInlineTests("a.js", tight, tight.replace("toBe(2)", "toBe(1)")));
});

Deno.test("a space or a comma inside an expected value is no layout", () => {
  const block = (value: string) => `if (import.meta.vitest) {\n  // It's so.\n  expect(f()).toBe(${value});\n}\n`;
  for (const value of ["'a b'", "`a b`", "/a b/"]) {
    assert.ok(!keepsInlineTests("a.js", block(value), block(value.replace(" ", ""))), value);
    assert.ok(keepsInlineTests("a.js", block(value), block(`\n    ${value},\n  `)), value);
  }

  const doctest = (value: string) => `"""\n>>> f()\n${value}\n"""`;
  for (const [from, to] of [["'a  b'", "'a b'"], ["(1,)", "(1)"], [" a", "a"], ["a", "a\nb"]]) {
    assert.ok(!keepsInlineTests("a.py", doctest(from), doctest(to)), to);
  }
});
