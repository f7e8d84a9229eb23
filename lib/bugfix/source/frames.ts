import { dirname, join } from "node:path";
import type { SourceLine, SourceTree } from "./source_tree.ts";

/** Each pattern has a path and a line, in whichever two groups matched. */
const FRAME_STYLES = [
  // Python lists the innermost frame last, and the others first.
  { pattern: /^(?:E\s+)?\s*File "(.+?)", line (\d+)|^(\S.*?\.py):(\d+):/gm, isInnermostLast: true },
  // V8, and Rust's backtraces.
  { pattern: /(file:\/\/\S+?):(\d+):\d+|^[\s|]*at (?:.*?\()?([^\s(][^(\n]*?):(\d+):\d+/gm },
  // Vitest's frames and syntax errors, and Babel's.
  { pattern: /^\s*❯ (?:\S+ )?(\S+):(\d+):\d+|^At file: \/(.+?):(\d+)|SyntaxError: (\/.+?): .*\((\d+):\d+\)/gm },
  // Go's panics, compile errors and log lines.
  { pattern: /^\s*(\S+\.go):(\d+)/gm },
  // Rust's panics and compile errors.
  { pattern: /(?:panicked at |^\s*--> )(\S+\.rs):(\d+)/gm },
];

/** Whether a line of a Go test only logs. Its output looks the same as that of a failed check. */
export function isGoLogCall({ file, line }: SourceLine, tree: SourceTree): boolean {
  return file.endsWith(".go") && /^\s*\w+\.Logf?\(/.test(tree.lines(file)[line - 1] ?? "");
}

/** The project's frames in a traceback, innermost first. Go names a file relative to the test's own. */
export function framesOf(traceback: string, testFile: string, tree: SourceTree): SourceLine[] {
  // A line of output can be megabytes long, and is no frame.
  const text = traceback.split("\n").filter((line) => line.length < 2000).join("\n");
  const find = (path: string): string | undefined =>
    (/^[^/]+\.go$/.test(path) ? tree.find(join(dirname(testFile), path)) : undefined) ?? tree.find(path);

  return FRAME_STYLES.flatMap(({ pattern, isInnermostLast }) => {
    const frames = [...text.matchAll(pattern)].flatMap((match) => {
      const [path, line] = match.slice(1).filter(Boolean);
      const file = find(path);
      return file ? [{ file, line: Number(line) }] : [];
    }).filter((frame) => !isGoLogCall(frame, tree));

    return isInnermostLast ? frames.reverse() : frames;
  });
}
