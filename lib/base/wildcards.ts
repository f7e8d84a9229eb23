import { join, relative } from "node:path";
import { attempt, entriesOf, entryAt } from "./files.ts";
import { hasWildcard, nameMatcher } from "./glob.ts";

function entriesMatching(folder: string, part: string): string[] {
  if (!hasWildcard(part)) return [join(folder, part)];

  const names = (attempt(() => entriesOf(folder)) ?? []).map(({ name }) => name);
  // As in a shell, a wildcard does not stand for the dot that starts a hidden name.
  const visible = part.startsWith(".") ? names : names.filter((name) => !name.startsWith("."));
  return visible.filter(nameMatcher(part)).sort().map((name) => join(folder, name));
}

/** The first file or folder that a shell would match with the `*` and `?` in a path. Any in `root` are literal. */
export function firstMatch(path: string, root: string): string | undefined {
  const pattern = relative(root, path);
  if (!hasWildcard(pattern)) return undefined;

  let matches = [root];
  for (const part of pattern.split("/")) {
    matches = matches.flatMap((folder) => entriesMatching(folder, part));
  }
  return matches.find((match) => attempt(() => entryAt(match)));
}
