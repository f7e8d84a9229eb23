// An ignored file that a fixer renames, such as .env to .env.bak, would be committed or rolled back as a new one.
import { dirname, join } from "node:path";
import { entryAt } from "../../base/files.ts";
import { withFolders } from "./layout.ts";

/** Identifies a file across renames. Its time is included because a new file can reuse a deleted one's inode. */
function identityOf(path: string): string | undefined {
  const entry = entryAt(path);
  return entry ? `${entry.dev}:${entry.ino}:${(entry.birthtime ?? entry.mtime)?.getTime()}` : undefined;
}

/**
 * Remembers these files and folders, relative to `top`. The result moves back those that are gone from their place
 * and turn up at or above one of the paths that `candidates` lists, and returns their names.
 */
export function watchForMoves(
  top: string,
  paths: readonly string[],
): (candidates: () => Promise<string[]>) => Promise<string[]> {
  const known = paths
    .map((path) => path.replace(/\/$/, ""))
    .map((path) => [identityOf(join(top, path)), path] as const)
    .filter(([identity]) => identity);

  return async (candidates) => {
    const missing = new Map(known.filter(([, path]) => !entryAt(join(top, path))));
    if (missing.size === 0) return [];

    const returned: string[] = [];

    for (const path of new Set((await candidates()).flatMap(withFolders))) {
      const identity = identityOf(join(top, path));
      const home = missing.get(identity);
      if (!home) continue;

      missing.delete(identity);
      Deno.mkdirSync(dirname(join(top, home)), { recursive: true });
      Deno.renameSync(join(top, path), join(top, home));
      returned.push(home);
    }

    return returned;
  };
}
