// A start that a rule names is let through if there is nothing to run. So "not there" must be certain.
import { basename } from "node:path";
import { isFile } from "../../base/files.ts";
import { resolvePath } from "../../fence/files/resolve.ts";
import { entryOf, toBytes, toText } from "../../fence/system.ts";
import { DEFAULT_PATH, findProgram } from "../../process/find_program.ts";
import { pathSeenBy } from "../../process/linux/held_call.ts";
import type { Start } from "../program_start.ts";
import { isInstalled } from "./mocks.ts";

/** Node and Bun try these after a script's name. */
const IMPLIED_EXTENSIONS = [".js", ".mjs", ".cjs", ".ts"];

/** Whether a path had bytes that are not UTF-8. As text it then leads nowhere, although the file may exist. */
export function isGarbled(path: string): boolean {
  return path.includes("\ufffd");
}

/** What an interpreter runs in place of a script that is not there. */
function substituteFor(script: string, start: Start): string | undefined {
  const completed = IMPLIED_EXTENSIONS.map((extension) => script + extension).find(isFile);
  if (completed) return completed;

  // Bash looks for a bare name on PATH, and so do `perl -S` and `ruby -S`.
  const name = basename(script);
  if (script !== pathSeenBy(start.pid, name) || !start.argv().includes(name)) return undefined;
  return findProgram(name, start.variable("PATH") ?? DEFAULT_PATH, pathSeenBy(start.pid, ""), isFile);
}

/** What would run for a path that a start names, as its program or in its arguments; undefined if nothing would. */
export function fileBehind(path: string, start: Start): string | undefined {
  const isProgram = path === start.path;
  if (isFile(path) || (!isProgram && isGarbled(path))) return path;

  // Deno's own calls keep out of /proc, and `self` there would be this process.
  const place = isProgram ? start.place() : resolvePath(start.pid, toBytes(path), true);
  const entry = place.error ? undefined : entryOf(place.path);
  if (entry && !entry.isFolder) return toText(place.path);
  if (isProgram) return undefined;

  // An interpreter runs a package by its folder. A folder of the project's own may have any name.
  return entry && isInstalled(toText(place.path)) ? path : substituteFor(path, start);
}
