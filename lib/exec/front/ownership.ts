import { attempt } from "../../base/files.ts";

/** The folders below which the command may create things: its own, and the temporary ones. */
export function workFolders(cwd: string): string[] {
  const temporary = ["/tmp", "/var/tmp", Deno.env.get("TMPDIR") || "/tmp"];
  const real = [cwd, ...temporary].flatMap((folder) => attempt(() => Deno.realPathSync(folder)) ?? []);
  return [...new Set([...real, "/dev/shm"])];
}
