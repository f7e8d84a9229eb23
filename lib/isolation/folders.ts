const PART_MODES: Readonly<Record<string, number>> = { scratch: 0o755, home: 0o755, tmp: 0o700 };

/** Makes a test's scratch, home and temporary folders. Those that exist are left as they are. */
export function createTestFolders(folder: string): void {
  Deno.mkdirSync(folder, { mode: 0o700, recursive: true });
  for (const [part, mode] of Object.entries(PART_MODES)) {
    Deno.mkdirSync(`${folder}/${part}`, { mode, recursive: true });
  }
}
