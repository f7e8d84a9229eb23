// Finds the headings, the `console` blocks and the commands of a Markdown transcript.
import { Refusal } from "../../base/errors.ts";
import { clip } from "../../base/text.ts";
import { MarkdownIt } from "../../deps/markdown.ts";
import { CONTINUATION, fromByteText, toByteText } from "../../model/transcript.ts";
import type { TranscriptFile, WrittenExchange } from "./file.ts";

/** A fenced block. Lines are counted from 0 here. */
interface Block {
  opensAt: number;
  fence: string;
  isConsole: boolean;
  isClosed: boolean;
  /** As byte text, without the margin of a list or a quote around the block. */
  lines: string[];
}

/** A `##` heading, and the blocks from there to the next. */
interface Part {
  title: string;
  /** Counted from 1. It is 0 for the part above the first heading. */
  line: number;
  blocks: Block[];
  /** A `console` fence that Markdown does not take for one. Its line is counted from 1. */
  swallowed?: Misreading & { line: number };
  /** The first line `+++` in its text that TOML follows, counted from 1. */
  strayFieldsAt?: number;
}

/** What Markdown takes some lines for, and how to make a block among them stand by itself. */
interface Misreading {
  readAs: string;
  fix: string;
}

/** One test of a file. */
export interface Section {
  name: string;
  /** Those above the first heading come first. */
  exchanges: WrittenExchange[];
}

/** A session that is copied from a web page may have a no-break space after it. */
const PROMPT = /^\$(?:[ \t]|\xc2\xa0|$)/;
/** What follows a fence. Site generators add options, as in `console{1}`, `console:title` and `{.console}`. */
const CONSOLE = /^\s*(?:\{(?:[^}]*\s)?\.)?console(?:[\s{}:[]|$)/i;
/** A line that opens a block, perhaps in a list or a quote. */
const FENCE = /^(?:[\s>]|[-+*]\s|\d+[.)]\s)*(?:`{3,}|~{3,})([^`]*)$/;
/** A name is part of its log's file name, which has a limit in bytes. */
const LONGEST_NAME = 60;

// With HTML on, a block inside a comment is no block. The text within paragraphs is not needed.
const parser = new MarkdownIt({ html: true }).disable(["inline", "linkify", "replacements", "smartquotes"]);

function isComment(html: string): boolean {
  return html.trimStart().startsWith("<!--");
}

function opensConsole(line: string): boolean {
  return CONSOLE.test(line.match(FENCE)?.[1] ?? "");
}

/** For a token in which a `console` fence would be a slip. A comment that is closed hides a block on purpose. */
function misreadingOf(type: string, content: string): Misreading | undefined {
  const tooDeep = "indent it less, or put an example that is not to be run inside a text block";
  if (type === "code_block") return { readAs: "indented code", fix: tooDeep };
  if (type === "inline") return { readAs: "the paragraph above it", fix: tooDeep };
  if (type !== "html_block") return undefined;

  if (!isComment(content)) {
    const fix = "put an empty line before it, or mark a block that is not to be run as text";
    return { readAs: "the HTML above it", fix };
  }
  return content.includes("-->") ? undefined : { readAs: "a comment that is never closed", fix: "end that with -->" };
}

/** The line, counted from 1, at which front matter begins among some lines. */
function fieldsAmong(lines: readonly string[], [start, end]: readonly number[]): number | undefined {
  for (let at = start; at < end; at++) {
    if (lines[at].trim() !== "+++") continue;

    let next = at + 1;
    while (next < lines.length && /^\s*(?:#|$)/.test(lines[next])) next++;
    if (/^\s*(?:[\w."-]+\s*=|\[[\w."[\]-]+\]\s*(?:#|$))/.test(lines[next] ?? "")) return at + 1;
  }
  return undefined;
}

/** The parts of a file, whose first `skipped` lines are front matter. The first part has no heading. */
export function partsOf({ lines }: TranscriptFile, skipped: number): Part[] {
  const text = fromByteText(lines.map((line, at) => at < skipped ? "\n" : `${line}\n`).join(""));
  const tokens = parser.parse(text, {});
  const parts: Part[] = [{ title: "", line: 0, blocks: [] }];

  for (const [index, { type, tag, level, map, content, info, markup }] of tokens.entries()) {
    if (type === "heading_open" && tag === "h2" && level === 0) {
      parts.push({ title: tokens[index + 1].content, line: map![0] + 1, blocks: [] });
    } else if (type === "fence") {
      const body = toByteText(content).split("\n").slice(0, -1);
      parts.at(-1)!.blocks.push({
        opensAt: map![0],
        fence: markup,
        isConsole: CONSOLE.test(info),
        isClosed: map![1] - map![0] === body.length + 2,
        lines: body,
      });
    } else if (map) {
      const offset = content.split("\n").findIndex(opensConsole);
      const misreading = offset < 0 ? undefined : misreadingOf(type, content);
      if (misreading) parts.at(-1)!.swallowed ??= { ...misreading, line: map[0] + offset + 1 };
      if (type === "inline" || (type === "html_block" && !isComment(content))) {
        parts.at(-1)!.strayFieldsAt ??= fieldsAmong(lines, map);
      }
    }
  }
  return parts;
}

/** Whether a part has a command in a `console` block. */
export function hasCommands({ blocks }: Part): boolean {
  return blocks.some(({ isConsole, lines }) => isConsole && lines.some((line) => PROMPT.test(line)));
}

/** A block that is left open swallows the tests below it, and `--update` would then delete them. */
function checkClosed({ opensAt, fence, isConsole, isClosed, lines }: Block, label: string): void {
  // Any other block may well show an example of a `console` one, further in.
  const opensAnother = (line: string): boolean =>
    isConsole
      ? line.trimStart().startsWith(fence) && /^ {0,3}[`~]+\s*[\w{]/.test(line)
      : line.startsWith(fence) && opensConsole(line);
  if (isClosed && !lines.some(opensAnother)) return;
  throw new Refusal(`${label}:${opensAt + 1}: this block is never closed`, `end it with a line ${fence}`);
}

/** The text after `$ ` or `> `. Blanks at its end would undo a `\` or the last line of a here-document. */
function commandText(line: string): string {
  return line.replace(/^.(?:\xc2\xa0|.)?/, "").replace(/(?<![ \t])[ \t]+$/, "");
}

function exchangesIn({ opensAt, fence, lines }: Block, file: TranscriptFile): WrittenExchange[] {
  const opening = file.lines[opensAt];
  // Later lines have spaces where the first has the bullet of a list.
  const margin = opening.slice(0, opening.indexOf(fence)).replace(/[^>\t]/g, " ").replace(/>$/, "> ");
  const exchanges: WrittenExchange[] = [];

  for (const [offset, text] of lines.entries()) {
    const at = opensAt + 1 + offset;
    const current = exchanges.at(-1);

    if (PROMPT.test(text)) {
      exchanges.push({ line: at + 1, command: commandText(text), endsAt: at, expected: [], expectedAt: [], margin });
    } else if (current?.endsAt === at - 1 && CONTINUATION.test(text)) {
      current.command += `\n${commandText(text)}`;
      current.endsAt = at;
    } else if (current) {
      current.expected.push(text);
      current.expectedAt.push(at);
    } else if (text.trim() !== "") {
      throw new Refusal(
        `${file.label}:${at + 1}: a console block must start with a command, not with: ${clip(fromByteText(text), 80)}`,
        `put "$ " before the command; mark a block that is not to be run as text or sh`,
      );
    }
  }
  return exchanges;
}

/** `a_missing_file` for "A missing file". */
function nameOf(title: string): string {
  const words = title.replace(/\]\([^)]*\)/g, "").normalize().toLowerCase().match(/[\p{L}\p{M}\p{N}]+/gu) ?? [];
  return [...words.join("_")].slice(0, LONGEST_NAME).join("");
}

/** The tests of a file: one for each heading that has a command below it. */
export function sectionsOf(parts: readonly Part[], file: TranscriptFile): Section[] {
  const { label } = file;
  for (const { blocks } of parts) blocks.forEach((block) => checkClosed(block, label));
  const swallowed = parts.find((part) => part.swallowed)?.swallowed;
  if (swallowed) {
    const { line, readAs, fix } = swallowed;
    throw new Refusal(`${label}:${line}: this console block is read as part of ${readAs}, and would not run`, fix);
  }

  // Its stubs and rules would not apply, and the real programs would run.
  const stray = parts.find((part) => part.strayFieldsAt)?.strayFieldsAt;
  if (stray) {
    throw new Refusal(`${label}:${stray}: this front matter would be ignored`, "move it to the very top of the file");
  }

  const commandsOf = ({ blocks }: Part): WrittenExchange[] =>
    blocks.filter(({ isConsole }) => isConsole).flatMap((block) => exchangesIn(block, file));
  const shared = commandsOf(parts[0]);
  const lineOfName = new Map<string, number>();

  return parts.slice(1).flatMap((part) => {
    const own = commandsOf(part);
    if (own.length === 0) return [];

    const name = nameOf(part.title);
    if (name === "") throw new Refusal(`${label}:${part.line}: this heading gives no name`, "put a word in it");
    if (lineOfName.has(name)) {
      throw new Refusal(
        `${label}:${lineOfName.get(name)} and ${label}:${part.line}: both headings give the name ${name}`,
        "reword one: names are unique in a suite",
      );
    }
    lineOfName.set(name, part.line);
    return { name, exchanges: [...shared, ...own] };
  });
}
