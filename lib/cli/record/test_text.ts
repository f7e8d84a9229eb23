// A recording, written as the TOML test that a person would have written.
import { isGlob } from "../../base/wildcards.ts";
import { type RecordedOutput, type Recording, withPlaceholders } from "../../model/recording.ts";

const WIDTH = 100;
/** Past this many changes in one folder, a glob takes the place of their list. */
const MOST_LISTED = 20;

/** What the test says besides what was recorded. */
interface TestFrame {
  /** With placeholders. */
  argv: readonly string[];
  /** Relative to the test's file. */
  fixture?: string;
  /** Whether the suite demands that failures explain themselves. */
  isActionable: boolean;
}

function oneLine(text: string): string {
  if (/["\\]/.test(text) && !/['\x00-\x1f\x7f]/.test(text)) return `'${text}'`;
  return JSON.stringify(text).replaceAll("\x7f", "\\u007f");
}

/** Several lines stay several lines. Blanks at their ends are escaped, since editors trim them. */
function textValue(text: string): string {
  if (!text.slice(0, -1).includes("\n")) return oneLine(text);
  const escape = (char: string): string => `\\u${char.charCodeAt(0).toString(16).padStart(4, "0")}`;
  const body = text.replaceAll("\\", "\\\\").replace(/"(?="|$)/g, '\\"').replace(
    /[\x00-\x08\x0b-\x1f\x7f]|[ \t](?=\n)/g,
    escape,
  );
  return `"""\n${body}"""`;
}

function listLine(key: string, words: readonly string[]): string {
  const line = `${key} = [${words.map(oneLine).join(", ")}]`;
  return line.length <= WIDTH ? line : `${key} = [\n${words.map((word) => `  ${oneLine(word)},\n`).join("")}]`;
}

function outputLine(stream: string, output: RecordedOutput): string {
  return "equals" in output ? `${stream}.equals = ${textValue(output.equals)}` : `${stream}.snapshot = true`;
}

/** A file named `a*` must not stand for `abc` as well, nor one named `~a` look like a path outside scratch. */
function asLiteral(path: string): string {
  const literal = isGlob(path) ? path.replace(/[*?[{]/g, "[$&]") : path;
  return /^[~!]/.test(path) ? `./${literal}` : literal;
}

/** A path implies the folders above it. A crowded folder, such as a new `.git`, is given as one glob. */
function globsFor(kind: string, paths: readonly string[]): string[] {
  const parents = new Set(paths.map((path) => path.slice(0, Math.max(0, path.lastIndexOf("/")))));
  const listed = kind === "modified" ? paths : paths.filter((path) => !parents.has(path));

  return [...Map.groupBy(listed, (path) => path.split("/")[0])].flatMap(([top, own]) => {
    // Git names its objects by their hashes, which vary with the time of a commit.
    const varies = top === ".git" && own.some((path) => path.startsWith(".git/objects/"));
    const isCrowded = (own.length > MOST_LISTED || varies) && /^[\w. -]+$/.test(top) && !own.includes(top);
    return isCrowded ? `${top}/**` : own.map((path) => withPlaceholders(asLiteral(path), {}));
  });
}

function changesLines(changes: Recording["changes"]): string[] {
  const lines = Object.entries(changes).filter(([, paths]) => paths.length > 0)
    .map(([kind, paths]) => listLine(`changes.${kind}`, globsFor(kind, paths)));
  return lines.length > 0 ? lines : [`changes = "none"`];
}

/** The text of the test. */
export function testText({ argv, fixture, isActionable }: TestFrame, recording: Recording): string {
  const { code, signal, stdout, stderr, changes, isUnhelpful } = recording;
  const excuse =
    "actionable = false # It failed with no message, or with a stack trace. Remove this once it explains itself.";
  const lines = [
    `workdir = "scratch"`,
    ...fixture === undefined ? [] : [`fixture = ${oneLine(withPlaceholders(fixture, {}))}`],
    "",
    "[[steps]]",
    listLine("argv", argv),
    signal ? `expect_signal = "${signal}"` : `expect_rc = ${code}`,
    ...isActionable && isUnhelpful ? [excuse] : [],
    outputLine("stdout", stdout),
    outputLine("stderr", stderr),
    ...changesLines(changes),
  ];
  return `${lines.join("\n")}\n`;
}
