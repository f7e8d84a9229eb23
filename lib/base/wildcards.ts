import { join, relative } from "node:path";
import { attempt, entriesOf, entryAt } from "./files.ts";
import { escapeRegExp } from "./text.ts";

function entriesMatching(folder: string, part: string): string[] {
  if (!/[*?]/.test(part)) return [join(folder, part)];
  const source = escapeRegExp(part).replaceAll("\\*", ".*").replaceAll("\\?", ".");
  const pattern = new RegExp(`^${part.startsWith(".") ? "" : "(?!\\.)"}${source}$`, "su");
  const names = (attempt(() => entriesOf(folder)) ?? []).map(({ name }) => name);
  return names.filter((name) => pattern.test(name)).sort().map((name) => join(folder, name));
}

/** Something that a shell would match with the `*` and `?` in a path. Those in `root`, which holds it, are literal. */
export function firstMatch(path: string, root: string): string | undefined {
  const pattern = relative(root, path);
  if (!/[*?]/.test(pattern)) return undefined;
  return pattern.split("/")
    .reduce((folders, part) => folders.flatMap((folder) => entriesMatching(folder, part)), [root])
    .find((found) => attempt(() => entryAt(found)));
}
