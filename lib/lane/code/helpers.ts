// A module is loaded once in a process, so a test that changes a helper's object would change it for later tests.
import { dirname, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { attempt } from "../../base/files.ts";
import { escapeRegExp } from "../../base/text.ts";

/** A static import or re-export of values from a relative script, with the names that it binds. */
const RELATIVE_IMPORT =
  /^(?:import|export)\s+(?!type\b)(?:([\w$\s{},*]+?)\bfrom\s*)?["'](\.\.?\/[^"']+\.[cm]?[jt]sx?)["']/gm;
/** How far below a module's exports a change is seen, and how many properties are compared at most. */
const DEEPEST = 4;
const MOST_PROPERTIES = 20_000;

/** One file of test code. */
interface Script {
  source: string;
  imports: string[];
  /** Whether it assigns to a member of something that it imports, perhaps at its top level, before any comparison. */
  assignsToImport: boolean;
}

const scripts = new Map<string, Script>();

function assignsTo(name: string, source: string): boolean {
  const member = `(?<![\\w$.])${escapeRegExp(name)}(?:\\s+as\\s+\\w+\\))?(?:\\.[\\w$]+|\\[[^\\]\\n]*\\])+\\s*=(?![=>])`;
  const call = `\\b(?:assign|defineProperty|Reflect\\.set)\\(\\s*${escapeRegExp(name)}\\b`;
  return new RegExp(`${member}|${call}`).test(source);
}

function readScript(file: string): Script {
  const source = attempt(() => Deno.readTextFileSync(file))?.replace(/^\ufeff/, "") ?? "";
  const found = [...source.matchAll(RELATIVE_IMPORT)];
  const names = found.flatMap(([, bindings]) => bindings?.match(/[\w$]+/g) ?? []);
  return {
    source,
    imports: found.map(([, , path]) => resolve(dirname(file), path)),
    assignsToImport: names.some((name) => assignsTo(name, source)),
  };
}

/** Some files and all the helpers that they import, at any depth. */
export function scriptsFrom(files: readonly string[]): Map<string, Script> {
  const reached = new Map<string, Script>();
  const paths = new Set(files);
  for (const path of paths) {
    if (!scripts.has(path)) scripts.set(path, readScript(path));
    reached.set(path, scripts.get(path)!);
    for (const helper of scripts.get(path)!.imports) paths.add(helper);
  }
  return reached;
}

/** An object's own keys and values, and the entries of a collection. No getter is called. */
function contentsOf(holder: object): unknown[] {
  const own = Reflect.ownKeys(holder).flatMap((key) => {
    const descriptor = Reflect.getOwnPropertyDescriptor(holder, key);
    return [key, descriptor?.get ?? descriptor?.value];
  });
  return holder instanceof Map || holder instanceof Set ? [...own, ...holder.keys(), ...holder.values()] : own;
}

/** Notes what the helpers of some loaded files export. The function that it returns tells whether that has changed. */
export async function watchHelpers(files: readonly string[]): Promise<() => boolean> {
  const helpers = [...scriptsFrom(files).keys()].filter((path) => !files.includes(path));
  let level: unknown[] = await Promise.all(helpers.map((path) => import(pathToFileURL(path).href).catch(() => {})));

  const noted = new Map<object, unknown[]>();
  let room = MOST_PROPERTIES;
  for (let depth = 0; depth < DEEPEST; depth++) {
    level = level.flatMap((value) => {
      const holder = Object(value);
      if (holder !== value || noted.has(holder) || ArrayBuffer.isView(holder) || room <= 0) return [];
      const contents = attempt(() => contentsOf(holder)) ?? [];
      noted.set(holder, contents);
      room -= contents.length / 2;
      return contents;
    });
  }

  return () =>
    [...noted].some(([holder, before]) => {
      const after = attempt(() => contentsOf(holder)) ?? [];
      return after.length !== before.length || after.some((value, index) => !Object.is(value, before[index]));
    });
}
