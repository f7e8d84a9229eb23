// pytest and cargo make a missing cache beside its place, under a random name, and then rename that draft.
import { basename, dirname, join } from "node:path";
import { attempt, entriesOf, entryAt } from "../../base/files.ts";
import { isGlob } from "../../fence/entries.ts";

/** Reads the same as a glob and as a regular expression. */
const RANDOM_CHARACTER = "[0-9A-Za-z_]";

/** A glob owns all that it matches. So there is none unless the cache is missing, and nothing matches yet. */
function draftGlob(cache: string, start: string, randomLength: number): string[] {
  if (isGlob(cache) || attempt(() => entryAt(cache))) return [];

  const end = RANDOM_CHARACTER.repeat(randomLength);
  const isLikeDraft = (name: string): boolean =>
    name.startsWith(start) && RegExp(`^${end}$`).test(name.slice(start.length));
  const isFree = attempt(() => !entriesOf(dirname(cache)).some(({ name }) => isLikeDraft(name)));
  return isFree ? [join(dirname(cache), start + end)] : [];
}

/** The globs for the drafts of some caches, of which `ofCargo` are cargo's. */
export function draftsOf(caches: readonly string[], ofCargo: readonly string[]): string[] {
  return caches.flatMap((cache) => {
    if (ofCargo.includes(cache)) return draftGlob(cache, basename(cache), 6);
    return basename(cache) === ".pytest_cache" ? draftGlob(cache, "pytest-cache-files-", 8) : [];
  });
}
