// What the text of test code shows of its helpers. In doubt an import is left out, since those that are listed get
// loaded, and a module that the test never loads must not run.
import { dirname, resolve } from "node:path";
import { attempt } from "../../base/files.ts";
import { escapeRegExp } from "../../base/text.ts";

/** Each comment, import or re-export at the head of a file, with the names that it binds and its source. */
const HEAD =
  /\s*(?:\/\/.*|#!.*|\/\*[^]*?\*\/|(import|export)\s*(?:([\w$\s{},*]+?)\bfrom\s*)?["']([^"'\n]+)["'](?:\s*with\s*\{[^}]*\})?;?)/gy;
const RELATIVE_SCRIPT = /^\.\.?\/.*\.[cm]?[jt]sx?$/;
const COMMENTS_AND_STRINGS = /\/\/.*|\/\*[^]*?\*\/|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'|`(?:\\.|[^`\\])*`/g;

/** One file of test code. */
interface CodeFile {
  source: string;
  /** The relative scripts that are certain to be loaded with it. */
  imports: string[];
  /** Whether it assigns to a member of something that it imports, perhaps at its top level, before any comparison. */
  assignsToImport: boolean;
}

const scripts = new Map<string, CodeFile>();

function wordPattern(name: string): string {
  return `(?<![\\w$.])${escapeRegExp(name)}(?![\\w$])`;
}

function isAssignedTo(name: string, code: string): boolean {
  const member = `${wordPattern(name)}(?:\\s+as\\s+\\w+\\))?(?:\\.[\\w$]+|\\[[^\\]\\n]*\\])+\\s*=(?![=>])`;
  const call = `\\b(?:assign|defineProperty|Reflect\\.set)\\(\\s*${wordPattern(name)}`;
  return new RegExp(`${member}|${call}`).test(code);
}

/** TypeScript drops an import whose names are unused, or are only types. */
function isUsedAsValue(name: string, code: string): boolean {
  const word = wordPattern(name);
  const uses = [`${word}(?:\\.[\\w$]+)*\\(`, `\\bnew\\s+${word}`];
  if (/^[a-z]/.test(name)) uses.push(`[(=]\\s*${word}(?:\\.[a-z][\\w$]*)*\\s*[,);]`);
  return new RegExp(uses.join("|")).test(code);
}

/** Reads the text of a file that lies in `folder`. */
export function parseScript(source: string, folder: string): CodeFile {
  const head = [...source.matchAll(HEAD)];
  const headLength = head.reduce((length, [text]) => length + text.length, 0);
  const code = source.slice(headLength).replace(COMMENTS_AND_STRINGS, '""');
  const script: CodeFile = { source, imports: [], assignsToImport: false };

  for (const [, keyword, bindings = "", path = ""] of head) {
    if (!RELATIVE_SCRIPT.test(path) || /^type\b/.test(bindings)) continue;
    const names = (bindings.match(/[\w$]+/g) ?? []).filter((name) => name !== "as" && name !== "type");
    const isLoaded = names.length === 0
      ? !bindings.includes("{")
      : keyword === "import" && names.some((name) => isUsedAsValue(name, code));

    if (isLoaded) script.imports.push(resolve(folder, path));
    script.assignsToImport ||= names.some((name) => isAssignedTo(name, code));
  }
  return script;
}

/** A file and the helpers that it loads, at any depth, by path. */
export function scriptsFrom(file: string): Map<string, CodeFile> {
  const reached = new Map<string, CodeFile>();
  const paths = new Set([file]);

  for (const path of paths) {
    const script = scripts.get(path) ?? parseScript(attempt(() => Deno.readTextFileSync(path)) ?? "", dirname(path));
    scripts.set(path, script);
    reached.set(path, script);
    for (const helper of script.imports) paths.add(helper);
  }
  return reached;
}
