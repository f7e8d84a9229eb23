import { reasonOf, Refusal } from "../base/errors.ts";
import { parseToml, TomlError } from "../deps/toml.ts";

const LARGEST_FILE_BYTES = 4 * 1024 * 1024;
const DEEPEST_NESTING = 64;
const UTF8 = new TextDecoder("utf-8", { fatal: true });

const USUAL_SYNTAX_FIX = "correct that line; text needs quotes, and a backslash needs 'single quotes' or doubling";
/** What the line of a syntax error may hold that explains it, with the fix. */
const SYNTAX_FIXES: readonly [sign: RegExp, fix: string][] = [
  [/[“”‘’\u00a0]/, "retype the curly quotes or non-breaking spaces on that line as plain ones"],
  [/\r/, "save the file with LF or CRLF line endings"],
  [/^\s*```/, "remove the ``` lines that were copied along with the text"],
  [/^(?:<{7}|={7}|>{7})/, "resolve the merge conflict"],
];

/** A TOML file's data, and its text for finding lines. */
export interface TomlFile {
  data: Record<string, unknown>;
  text: string;
}

/** Text as an editor shows it: any byte order mark is honoured and dropped, and CRLF reads as LF. */
function decodeText(bytes: Uint8Array): string {
  const mark = bytes[0] << 8 | bytes[1];
  const utf16 = mark === 0xfffe ? "utf-16le" : mark === 0xfeff ? "utf-16be" : undefined;
  return (utf16 ? new TextDecoder(utf16, { fatal: true }) : UTF8).decode(bytes).replaceAll("\r\n", "\n");
}

function readText(path: string, label: string): string {
  let bytes: Uint8Array | undefined;
  try {
    const info = Deno.statSync(path);
    if (!info.isFile) throw new Error("not a regular file");
    if (info.size <= LARGEST_FILE_BYTES) bytes = Deno.readFileSync(path);
  } catch (error) {
    throw new Refusal(`${label}: cannot be read: ${reasonOf(error)}`, "check the path and its permissions");
  }
  if (!bytes) throw new Refusal(`${label}: larger than the limit of 4 MB`, "move bulk data into a fixture folder");
  try {
    return decodeText(bytes);
  } catch {
    const line = new TextDecoder().decode(bytes).split("\ufffd")[0].split("\n").length;
    throw new Refusal(`${label}:${line}: not valid UTF-8`, "save the file as UTF-8");
  }
}

function isTooDeep(value: unknown, depth: number): boolean {
  if (typeof value !== "object" || value === null) return false;
  return depth > DEEPEST_NESTING || Object.values(value).some((inner) => isTooDeep(inner, depth + 1));
}

/** The parser's errors have no codes. The depth limit is the cause if a higher limit gets the parser further. */
function isCausedByDepth({ line, column }: TomlError, text: string): boolean {
  try {
    parseToml(text, { maxDepth: DEEPEST_NESTING + 1 });
    return true;
  } catch (error) {
    return error instanceof TomlError && (error.line !== line || error.column !== column);
  }
}

/** Reads a TOML file. `label` is its name in messages. */
export function readTomlFile(path: string, label: string): TomlFile {
  return parseTomlText(readText(path, label), label);
}

/** Parses TOML that has been read already. */
export function parseTomlText(text: string, label: string): TomlFile {
  const tooDeep = (): Refusal =>
    new Refusal(`${label}: nested deeper than the limit of ${DEEPEST_NESTING} levels`, "flatten the data");
  let data: Record<string, unknown>;
  try {
    data = parseToml(text, { maxDepth: DEEPEST_NESTING });
  } catch (error) {
    if (!(error instanceof TomlError)) throw error;
    if (isCausedByDepth(error, text)) throw tooDeep();

    const reason = error.message.split("\n")[0].replace(/^Invalid TOML document: /, "");
    const source = (text.split("\n")[error.line - 1] ?? "").slice(0, 200);
    const fix = SYNTAX_FIXES.find(([sign]) => sign.test(source))?.[1] ?? USUAL_SYNTAX_FIX;
    throw new Refusal(`${label}:${error.line}:${error.column}: invalid TOML: ${reason}\n| ${source}`, fix);
  }
  if (isTooDeep(data, 0)) throw tooDeep();
  return { data, text };
}
