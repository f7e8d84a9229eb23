// Tests that stand inside a source file: Rust's test modules, doctests, and vitest's in-source tests.
// Such a file cannot be protected as a whole, so its tests are compared before and after a fix.

/** A part of a text, by its offsets. */
interface Span {
  start: number;
  end: number;
}

const RUST_LITERAL = /\/\/.*|\/\*[^]*?\*\/|\bb?r(#*)"[^]*?"\1|"(?:[^"\\]|\\[^])*"|'(?:[^'\\\n]|\\.[^'\n]*)'/gu;
const RUST_TEST_ONLY = /#!?\[cfg\((?:test|(?:all|any)\([^\]]*\btest\b[^\]]*)\)\]|#\[(?:\w+::)*test\b[^\]]*\]/g;
const RUST_TEST = /#\[(?:\w+::)*test\b[^\]]*\]/g;

const SCRIPT_LITERAL = /\/\/.*|(["'`])(?:(?!\1)[^\\]|\\[^])*\1|\/(?<=[(,=:]\s*\/)(?:[^/\\\n]|\\.)+\//g;

/** An `if` that asks for vitest, up to the brace at its own depth; or any other mention. */
const VITEST_BLOCK = /^([ \t]*)if ?\(.*import\.meta\.vitest(?:.*\}\s*$|[^]*?^\1\})|import\.meta\.vitest/gm;

/** A `>>>` example with the output that it expects. */
const PYTHON_EXAMPLE = /^([ \t]*)>>> .*(?:\r?\n[ \t]*(?!>>> )\S.*)*/gm;

/** Code that would behave otherwise under test, or would replace the assertions. */
const RUST_EVASION = /\bcfg(?:!|_attr)?\([^\]{;]*\btest\b|macro_rules!\s*(?:assert\w*|panic)\b/g;

/** Rust with its comments and literals blanked, so that a brace in one is not counted. Offsets stay. */
function rustCode(text: string): string {
  return text.replace(RUST_LITERAL, (literal) => literal.replace(/[^\n]/g, " "));
}

/** The item that an attribute belongs to, with all its attributes. */
function itemAt(code: string, attribute: number): Span {
  if (code[attribute + 1] === "!") return { start: 0, end: code.length };

  const earlier = code.slice(Math.max(0, attribute - 500), attribute).match(/(?:#\[[^\]]*\]\s*)+$/)?.[0] ?? "";
  const start = attribute - earlier.length;
  let depth = 0;

  for (let end = attribute; end < code.length; end++) {
    if ("{[(".includes(code[end])) depth++;
    if ("}])".includes(code[end])) depth--;
    if (depth < 0 || (depth === 0 && "};".includes(code[end]))) return { start, end: end + 1 };
  }

  return { start, end: code.length };
}

/** The outermost items that bear one of these attributes. */
function rustItems(text: string, attributes: RegExp): Span[] {
  const code = rustCode(text);
  const spans: Span[] = [];

  for (const { index } of code.matchAll(attributes)) {
    if (index >= (spans.at(-1)?.end ?? 0)) spans.push(itemAt(code, index));
  }

  return spans;
}

/** The first and last line of each part of a source file that is test code. */
export function inlineTestLines(file: string, text: string): [number, number][] {
  const lineAt = (offset: number): number => text.slice(0, offset).split("\n").length;
  return file.endsWith(".rs")
    ? rustItems(text, RUST_TEST_ONLY).map(({ start, end }) => [lineAt(start), lineAt(end)])
    : [];
}

/** Code without its layout, so that a formatter changes nothing. What `literal` matches is kept. */
function unformatted(code: string, literal: RegExp): string {
  const parts = new RegExp(`${literal.source}|,(?=\\s*[)\\]}])|\\s+`, literal.flags);
  return code.replace(parts, (part) => /^[,\s]/.test(part) ? "" : part);
}

function withoutSpans(text: string, spans: readonly Span[]): string {
  return spans.reduceRight((rest, { start, end }) => rest.slice(0, start) + rest.slice(end), text);
}

/** Rust without the test functions that `old` lacks, or a test module that holds nothing but those. */
function withoutNewRustTests(text: string, old: string): string {
  const namesIn = (code: string): string[] => [...code.matchAll(/\bfn (\w+)/g)].map(([, name]) => name);
  const known = new Set(namesIn(rustCode(old)));
  const code = rustCode(text);
  const added = rustItems(text, RUST_TEST).filter(({ start, end }) => !known.has(namesIn(code.slice(start, end))[0]));
  return withoutSpans(text, added);
}

function rustTests(text: string): string[] {
  const withoutComments = text.replace(RUST_LITERAL, (literal) => literal.startsWith("/") ? "" : literal);
  const spans = rustItems(withoutComments, RUST_TEST_ONLY);
  const items = spans.map(({ start, end }) => unformatted(withoutComments.slice(start, end), RUST_LITERAL));
  const evasions = rustCode(withoutSpans(withoutComments, spans)).match(RUST_EVASION) ?? [];

  return [...items.filter((item) => !/^#\[cfg\(test\)\]mod\w+\{(?:use[^;]+;)*\}$/.test(item)), ...evasions];
}

function rustDoctests(text: string): string[] {
  const docs = [...text.matchAll(/^\s*\/\/[/!](.*)/gm)].map(([, line]) => line).join("\n");
  return (docs.match(/```[^]*?```/g) ?? []).map((example) => unformatted(example, RUST_LITERAL));
}

/** The examples of each docstring, as one text. They share their variables, so one sways those after it. */
function pythonDoctests(text: string): string[] {
  const examplesIn = (docstring: string): string[] =>
    [...docstring.matchAll(PYTHON_EXAMPLE)].map(([example, indent]) =>
      `${example.split("\n").map((line) => line.slice(indent.length).trimEnd()).join("\n")}\n\n`
    );

  return text.split(/"""|'''/).map((part) => examplesIn(part).join("")).filter(Boolean);
}

function vitestBlocks(text: string): string[] {
  return (text.match(VITEST_BLOCK) ?? []).map((block) => unformatted(block, SCRIPT_LITERAL));
}

/** Whether a file that a report names is source with tests inside it, rather than a test file. */
export function holdsInlineTests(file: string, text: string): boolean {
  if (file.endsWith(".py")) return pythonDoctests(text).length > 0 && !/^\s*(?:async )?def test/m.test(text);
  return file.endsWith(".rs") || text.includes("import.meta.vitest");
}

/** Whether a change to a source file leaves the tests in it as they were. It may add a test function or an example. */
export function keepsInlineTests(file: string, before: string, after: string): boolean {
  const keepsAll = (extract: (text: string) => string[]): boolean => {
    const left = extract(after);

    // An example may be added after the others of a docstring.
    return extract(before).every((test) => {
      const same = left.indexOf(test);
      const index = same >= 0 ? same : left.findIndex((other) => other.startsWith(test));
      return index >= 0 && left.splice(index, 1);
    });
  };

  if (file.endsWith(".py")) return keepsAll(pythonDoctests);
  if (!file.endsWith(".rs")) return vitestBlocks(before).join() === vitestBlocks(after).join();

  const isSame = rustTests(before).join() === rustTests(withoutNewRustTests(after, before)).join();
  return isSame && keepsAll(rustDoctests);
}
