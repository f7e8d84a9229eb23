// How expected output is written in each dialect: what a line matches, and how a printed line is written down.
import { isUtf8 } from "node:buffer";
import { attempt } from "../../base/files.ts";
import { escapeRegExp } from "../../base/text.ts";
import { bytesOf, fromByteText, type TranscriptDialect } from "../../model/transcript.ts";

/** One line of what a command gave. Its exit code, unless that is 0, is the last of them. */
export interface PrintedLine {
  /** As byte text, and masked. */
  text: string;
  /** The same before it was masked. */
  unmasked: string;
  kind: "line" | "no-eol" | "exit";
}

type OutputLine = Omit<PrintedLine, "unmasked">;

/** Tells whether a printed line is the expected one. */
type LineTest = (line: PrintedLine) => boolean;

/** Stands for any number of lines of output. */
export const ANY_LINES = "...";

/** What one expected line asks for. */
export type LinePattern = LineTest | typeof ANY_LINES;

/** The rules of one dialect. */
export interface Notation {
  /** Cuts output into lines. */
  split(output: string): OutputLine[];
  /** Returns one pattern for each line. */
  read(expected: readonly string[]): LinePattern[];
  /** The expected line that matches a printed one, and can be taken for nothing else. */
  write(line: PrintedLine): string;
  /** Whether a line ends in `(re)`, but is no regular expression. */
  isBadPattern(expected: string): boolean;
}

const NO_EOL = " (no-eol)";
const EXIT_CODE = /^\[(?:[1-9]\d?|1\d\d|2[0-4]\d|25[0-5])\]$/;
const ANNOTATED = /^(.*) \((re|glob|esc)\)$/s;
const LETTER_ESCAPES: Readonly<Record<string, string>> = {
  a: "\x07",
  b: "\b",
  f: "\f",
  n: "\n",
  r: "\r",
  t: "\t",
  v: "\v",
};
const SHORT_ESCAPES: Readonly<Record<string, string>> = { "\\": "\\\\", "\r": "\\r", "\t": "\\t" };

function escapeByte(char: string): string {
  return SHORT_ESCAPES[char] ?? `\\x${char.charCodeAt(0).toString(16).padStart(2, "0")}`;
}

function unescape(text: string): string {
  return text.replace(/\\(x[\da-fA-F]{2}|[0-7]{1,3}|[abfnrtv\\'"])/g, (_, code: string) => {
    if (code[0] === "x") return String.fromCharCode(parseInt(code.slice(1), 16));
    if (/\d/.test(code)) return String.fromCharCode(parseInt(code, 8) & 0xff);
    return LETTER_ESCAPES[code] ?? code;
  });
}

function globSource(glob: string): string {
  const wildcards: Record<string, string> = { "*": ".*", "?": "." };
  return glob.replace(/\\[*?\\]|\*+|./gs, (part) => wildcards[part[0]] ?? escapeRegExp(part.at(-1)!));
}

/** An escape, a set such as `[^]a]`, a group or comment of Python's own, or a count with no lower bound. */
const PYTHON_PART = /\\.|\[\^?\]?(?:\\.|[^\\\]])*\]|\(\?P<|\(\?P=\w+\)|\(\?#[^)]*\)|\{,\d*\}/gs;

function respell(part: string): string {
  if (part.startsWith("[")) return part.replace(/^(\[\^?)\]/, "$1\\]");
  if (part.startsWith("{")) return `{0${part.slice(1)}`;
  if (part.startsWith("(?P=")) return `\\k<${part.slice(4, -1)}>`;
  if (part.startsWith("(?#")) return "";
  return { "\\A": "^", "\\Z": "$", "(?P<": "(?<" }[part] ?? part;
}

/** Cram's patterns are Python's. This respells what JavaScript would reject, or read as plain letters. */
function fromPython(pattern: string): [source: string, flags: string] {
  const [flags] = pattern.match(/^\(\?[aims]+\)/) ?? [""];
  return [pattern.slice(flags.length).replace(PYTHON_PART, respell), flags.includes("i") ? "si" : "s"];
}

function isBadRegex(source: string): boolean {
  return attempt(() => new RegExp(source)) === undefined;
}

/** A source that is no regular expression matches nothing, even if it is one when anchored, as `a)|(b` is. */
function compile(source: string, anchored: string, flags: string): (text: string) => boolean {
  const regex = isBadRegex(source) ? undefined : new RegExp(anchored, flags);
  return (text) => regex?.test(text) ?? false;
}

function splitAtNewlines(output: string): OutputLine[] {
  const texts = output.split("\n");
  const rest = texts.pop()!;
  const lines = texts.map((text): OutputLine => ({ text, kind: "line" }));
  if (rest !== "") lines.push({ text: rest, kind: "no-eol" });
  return lines;
}

function withEnding(text: string, { kind }: PrintedLine): string {
  return kind === "no-eol" ? text + NO_EOL : text;
}

function trimBlanks(text: string): string {
  let end = text.length;
  while (end > 0 && " \t".includes(text[end - 1])) end--;
  return text.slice(0, end);
}

/** Hides the first and the last character where they would be read as syntax, or be trimmed by an editor. */
function disguise(text: string, special: RegExp, hideFirst: boolean, hideLast: boolean): string {
  return [...text].map((char, index) => {
    const isHidden = (hideFirst && index === 0) || (hideLast && index === text.length - 1);
    return isHidden || special.test(char) ? escapeByte(char) : char;
  }).join("");
}

const CRAM_UNPRINTABLE = /[\x00-\x1f\x7f-\xff]/;
const CRAM_ESCAPED = /[\x00-\x1f\x7f-\xff\\]/;

/** A line as cram writes it. Its patterns are matched against this, escapes and all. */
function asCramWrites(text: string): string {
  return CRAM_UNPRINTABLE.test(text) ? `${disguise(text, CRAM_ESCAPED, false, false)} (esc)` : text;
}

function readCramLine(expected: string): LineTest {
  const [, body, annotation] = expected.match(ANNOTATED) ?? [];
  let fits = (_text: string): boolean => false;
  if (annotation === "esc") fits = (text) => text === unescape(body);
  else if (annotation) {
    const [source, flags] = annotation === "re" ? fromPython(body) : [globSource(body), "s"];
    // Cram does not group the pattern before it anchors the end.
    const matches = compile(source, `^(?:${source}$)`, flags);
    fits = (text) => matches(asCramWrites(text));
  }

  const accepts = (text: string): boolean => text === expected || fits(text);
  return (line) => accepts(withEnding(line.unmasked, line)) || accepts(withEnding(line.text, line));
}

const cram: Notation = {
  // A CR that stands alone, as in a progress bar, ends a line too.
  split: (output) => output.split(/(?<=\r)(?!\n)/).flatMap(splitAtNewlines),

  read: (expected) => expected.map(readCramLine),

  isBadPattern(expected) {
    const [, body, annotation] = expected.match(ANNOTATED) ?? [];
    return annotation === "re" && isBadRegex(fromPython(body)[0]);
  },

  write(line) {
    if (line.kind === "exit") return line.text;
    const text = withEnding(line.text, line);
    const looksLikeSyntax = /^[$>] /.test(text) || EXIT_CODE.test(text) || ANNOTATED.test(text);
    return looksLikeSyntax ? `${disguise(text, CRAM_ESCAPED, true, false)} (esc)` : asCramWrites(text);
  },
};

function readMarkdownLine(written: string): LinePattern {
  const trimmed = trimBlanks(written);
  if (trimmed === ANY_LINES) return ANY_LINES;

  // `(no-eol)` may stand before or after another annotation.
  const [, , outer] = trimmed.match(/^(.*)( \(no-eol\))$/s) ?? [];
  const rest = outer ? trimmed.slice(0, -NO_EOL.length) : trimmed;
  const [, annotated = rest, annotation] = rest.match(ANNOTATED) ?? [];
  const inner = !outer && annotation !== undefined && annotated.endsWith(NO_EOL);
  const body = inner ? annotated.slice(0, -NO_EOL.length) : annotated;
  const kind = outer || inner ? "no-eol" : "line";

  if (annotation === "re" || annotation === "glob") {
    const pattern = fromByteText(body);
    const [source, flags] = annotation === "re" ? [pattern, "s"] : [globSource(pattern), "su"];
    const matches = compile(source, `^(?:${source})$`, flags);
    return (line) => line.kind === kind && matches(fromByteText(line.text));
  }
  if (annotation || outer) {
    const text = annotation ? unescape(body) : body;
    return (line) => line.kind === kind && line.text === text;
  }
  // Blanks at the end of a line in the file cannot be seen, so the output need not have them.
  return (line) => line.kind === kind && line.text.length >= trimmed.length && written.startsWith(line.text);
}

/** A prompt, a continuation, `...`, or a fence that would end the block. */
const MARKDOWN_SYNTAX = /^(?:[$>](?:[ \t]|\xc2\xa0|$)|\.\.\.$|[ \t]*(?:```|~~~))/;
/** Control characters other than a tab, those of Latin-1 as UTF-8, and a byte order mark. */
const MARKDOWN_UNPRINTABLE = /[\x00-\x08\x0a-\x1f\x7f]|\xc2[\x80-\x9f]|\xef\xbb\xbf/;

const markdown: Notation = {
  split: splitAtNewlines,

  read(expected) {
    const last = expected.findLastIndex((line) => trimBlanks(line) !== "");
    return expected.map((written, index): LinePattern => {
      const text = trimBlanks(written);
      if (index !== last || !EXIT_CODE.test(text)) return readMarkdownLine(written);
      return (line) => line.kind === "exit" && line.text === text;
    });
  },

  isBadPattern(expected) {
    const [, body, annotation] = trimBlanks(expected).replace(NO_EOL, "").match(ANNOTATED) ?? [];
    return annotation === "re" && isBadRegex(body);
  },

  write(line) {
    const { text, kind } = line;
    if (kind === "exit") return text;

    const isBinary = MARKDOWN_UNPRINTABLE.test(text) || !isUtf8(bytesOf(text));
    const hideFirst = MARKDOWN_SYNTAX.test(text) || EXIT_CODE.test(text);
    const hideLast = ANNOTATED.test(text) || text.endsWith(NO_EOL) || (kind === "line" && /[ \t]$/.test(text));
    if (!isBinary && !hideFirst && !hideLast) return withEnding(text, line);

    const escaped = disguise(text, isBinary ? CRAM_ESCAPED : /\\/, hideFirst, hideLast);
    return `${withEnding(escaped, line)} (esc)`;
  },
};

/** The notation of each dialect. */
export const NOTATIONS: Readonly<Record<TranscriptDialect, Notation>> = { markdown, cram };
