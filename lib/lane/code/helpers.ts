// A module is loaded once in a process, so a test that changes a helper's object would change it for later tests.
import { pathToFileURL } from "node:url";
import { attempt } from "../../base/files.ts";
import { scriptsFrom } from "./scripts.ts";

/** How far below a module's exports a change is seen, and how many properties are compared at most. */
const DEEPEST = 4;
const MOST_PROPERTIES = 20_000;

/** An object's own keys and values, and the entries of a collection. No getter is called. */
function contentsOf(holder: object): unknown[] {
  const own = Reflect.ownKeys(holder).flatMap((key) => {
    const descriptor = Reflect.getOwnPropertyDescriptor(holder, key);
    return [key, descriptor?.get ?? descriptor?.value];
  });
  return holder instanceof Map || holder instanceof Set ? [...own, ...holder.keys(), ...holder.values()] : own;
}

/** Notes what the helpers of a loaded file export. The function that it returns tells whether that has changed. */
export async function watchHelpers(file: string): Promise<() => boolean> {
  const helpers = [...scriptsFrom(file).keys()].filter((path) => path !== file);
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
