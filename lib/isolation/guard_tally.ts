// What the guards have blocked, as files that are numbered from 0. A transcript's shell can count them without starting
// a process, which tells during which command each came. No verdict rests on them: that is the journal's job.
import { attempt, entryAt } from "../base/files.ts";
import type { Problem } from "../base/problem.ts";

const MOST_COUNTED = 10;

/** The path of each file is this, and then its number. */
export function tallyPrefix(laneDir: string): string {
  return `${laneDir}/blocked-`;
}

function tallyFiles(laneDir: string): string[] {
  const files: string[] = [];
  while (files.length < MOST_COUNTED) {
    const path = `${tallyPrefix(laneDir)}${files.length}`;
    if (!attempt(() => entryAt(path))?.isFile) break;
    files.push(path);
  }
  return files;
}

/** The summaries of the problems, in the order in which they first came. */
export function readTally(laneDir: string): string[] {
  return tallyFiles(laneDir).map((path) => attempt(() => Deno.readTextFileSync(path)) ?? "");
}

/** Counts a problem, unless it is known. Call it while the guard still holds the call. */
export function addToTally(laneDir: string, { summary }: Problem): void {
  const known = readTally(laneDir);
  if (known.length >= MOST_COUNTED || known.includes(summary)) return;
  attempt(() => Deno.writeTextFileSync(`${tallyPrefix(laneDir)}${known.length}`, summary, { createNew: true }));
}

/** Starts the count anew. */
export function clearTally(laneDir: string): void {
  for (const path of tallyFiles(laneDir).reverse()) attempt(() => Deno.removeSync(path));
}
