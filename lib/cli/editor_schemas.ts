// Editors find the JSON Schemas through a line `#:schema PATH`. That path is committed, so it must be the same on every
// machine and for every kind of install: it leads to copies in badguys's own folder.
import { dirname, join, relative } from "node:path";
import { attempt, replaceFile } from "../base/files.ts";
import { schemaPath } from "../base/locate.ts";
import { prepareStateDir, stateDir } from "../config/state_dir.ts";

const KINDS = ["config", "test", "setup"] as const;

function copyPath(repoRoot: string, kind: string): string {
  return join(stateDir(repoRoot), "schemas", `${kind}.schema.json`);
}

/** The first line of a config, a test or a set-up file at `file`. */
export function schemaLine(kind: typeof KINDS[number], file: string, repoRoot: string): string {
  return `#:schema ${relative(dirname(file), copyPath(repoRoot, kind))}\n`;
}

/** Whether a config points at the copies. */
export function usesSchemas(configPath: string | undefined, repoRoot: string): boolean {
  const text = configPath && attempt(() => Deno.readTextFileSync(configPath));
  return Boolean(text?.includes(schemaLine("config", configPath!, repoRoot).trim()));
}

/** Makes the copies those of this release. They serve editors alone, so a failure stops nothing. */
export function copySchemas(repoRoot: string): void {
  attempt(() => {
    prepareStateDir(repoRoot);
    for (const kind of KINDS) {
      const text = Deno.readTextFileSync(schemaPath(`${kind}.schema.json`));
      const path = copyPath(repoRoot, kind);
      if (attempt(() => Deno.readTextFileSync(path)) !== text) replaceFile(path, text);
    }
  });
}
