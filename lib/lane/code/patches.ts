// Test code shares its process with badguys and with later tests, so what it replaces must be put back.
import { attempt } from "../../base/files.ts";
import { scriptsFrom } from "./scripts.ts";

/** Containment sets the first two for every test, and Deno swaps the others when it first acts as Node. */
const OWN_GLOBALS = new Set<PropertyKey>(["setTimeout", "setInterval", "MessageChannel", "MessagePort"]);
/** Deno loads these on first use, and until then a replacement cannot be told from the real one. */
const LAZY: readonly [object, string][] = [[Deno, "Command"], [Deno, "ChildProcess"], [globalThis, "fetch"]];
/** A mock can sit on any object, such as one of a helper module, where no comparison would find it. */
const USES_MOCKS = /\bmock\b|\bsinon\b/;

const { defineProperty, ownKeys, getOwnPropertyDescriptor, deleteProperty } = Reflect;
const { is } = Object;
const originals = new Map<object, [PropertyKey, PropertyDescriptor][]>();
const keysAtFirst = new Map<object, Set<PropertyKey>>();
const seenFiles = new Map<string, boolean>();

function remember(holder: object | undefined): void {
  if (!holder || originals.has(holder)) return;
  const entries = ownKeys(holder).map((key): [PropertyKey, PropertyDescriptor] => {
    const isLazy = LAZY.some(([owner, name]) => owner === holder && name === key);
    const lazy = isLazy && { value: Reflect.get(holder, key), writable: true, configurable: true };
    return [key, lazy || getOwnPropertyDescriptor(holder, key)!];
  });

  const isOwn = (key: PropertyKey): boolean => holder === globalThis && OWN_GLOBALS.has(key);
  originals.set(holder, entries.filter(([key, { value }]) => typeof value === "function" && !isOwn(key)));
  // Additions to these are left alone: libraries and Deno itself make them as they load.
  if (holder !== globalThis && holder !== performance) keysAtFirst.set(holder, new Set(ownKeys(holder)));
}

/** Notes how the built-in objects are, before any test code has run. */
export function rememberBuiltIns(): void {
  if (originals.size > 0) return;
  for (const holder of [globalThis, Deno, Deno.env, JSON, Math, Reflect, performance, crypto]) remember(holder);

  const language = [Object, Function, Array, String, Number, RegExp, Date, Promise, Map, Set, Uint8Array];
  const runtime = [TextDecoder, TextEncoder, Performance, Deno.FsFile, Deno.Command, Deno.ChildProcess];
  for (const type of [...language, ...runtime]) {
    remember(type);
    remember(type.prototype);
  }
}

/**
 * Does the same for the `node:` modules that a test file or its helpers name. Loading all those modules just to watch
 * them would slow down every run. Tells whether the text shows patches that cannot be undone.
 */
export function watchFile(file: string): boolean {
  if (!seenFiles.has(file)) {
    const scripts = [...scriptsFrom(file).values()];
    const source = scripts.map((script) => script.source).join("\n");
    for (const [name] of source.matchAll(/\bnode:(?!test\b)[\w/]+/g)) {
      // deno-lint-ignore no-process-global
      remember(attempt(() => process.getBuiltinModule(name)));
    }
    seenFiles.set(file, USES_MOCKS.test(source) || scripts.some((script) => script.assignsToImport));
  }
  return seenFiles.get(file)!;
}

/** Puts back what was replaced, and tells whether anything was. */
export function undoPatches(): boolean {
  let wasPatched = false;
  for (const [holder, entries] of originals) {
    for (const [key, descriptor] of entries) {
      if (is((holder as Record<PropertyKey, unknown>)[key], descriptor.value)) continue;
      defineProperty(holder, key, descriptor);
      wasPatched = true;
    }
  }

  for (const [holder, known] of keysAtFirst) {
    const keys = ownKeys(holder);
    if (keys.length === known.size) continue;
    for (const key of keys) if (!known.has(key)) deleteProperty(holder, key);
    wasPatched = true;
  }
  return wasPatched;
}
