import { resolve } from "node:path";
import { targetOf } from "../base/files.ts";

/** Where `execvp` looks when there is no PATH. */
export const DEFAULT_PATH = "/bin:/usr/bin";

/** Whether a path leads to a file that can be run. */
export function isExecutable(path: string): boolean {
  const info = targetOf(path);
  return info !== undefined && info.isFile && ((info.mode ?? 0) & 0o111) !== 0;
}

/** The file that a command name stands for. A name with a slash is a path already, and need not exist. */
export function findProgram(
  name: string,
  searchPath: string,
  cwd: string,
  canRun: (path: string) => boolean = isExecutable,
): string | undefined {
  if (name.includes("/")) return name.startsWith("/") ? name : `${cwd}/${name}`;
  for (const folder of searchPath.split(":")) {
    const path = folder.startsWith("/") ? `${folder}/${name}` : resolve(cwd, folder, name);
    if (canRun(path)) return path;
  }
  return undefined;
}
