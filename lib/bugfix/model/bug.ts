import { relative, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { attempt, isFile, isWithin } from "../../base/files.ts";
import { stripEscapes } from "../../base/text.ts";
import type { TestCase } from "./test_case.ts";
import { isTestFile } from "./test_files.ts";
import type { BugInfo } from "./types.ts";

interface Frame {
  file: string;
  line: number;
}

/** Python lists the innermost frame last, and V8 first. */
const FRAME_STYLES = [
  { pattern: /^(?:E\s+)?\s*File "(.+?)", line (\d+)|^(\S.*?\.py):(\d+):/gm, isInnermostLast: true },
  { pattern: /(file:\/\/\S+?):(\d+):\d+|^[\s|]*at (?:.*?\()?([^\s(][^(\n]*?):(\d+):\d+/gm, isInnermostLast: false },
];
const THIRD_PARTY = /(?:^|\/)(?:node_modules|site-packages|dist-packages|\.venv)\//;

/** A path or file URL from a report, relative to the repo root; undefined unless it is a file of the project. */
export function projectFile(path: string, repoRoot: string): string | undefined {
  const absolute = attempt(() => path.startsWith("file://") ? fileURLToPath(path) : resolve(repoRoot, path));
  if (!absolute || !isWithin(absolute, repoRoot) || !isFile(absolute)) return undefined;

  const file = relative(repoRoot, absolute);
  return THIRD_PARTY.test(file) ? undefined : file;
}

/** The project's frames in a traceback, innermost first. */
function framesOf(traceback: string, repoRoot: string): Frame[] {
  // A line of output can be megabytes long, and is no frame.
  const text = traceback.split("\n").filter((line) => line.length < 2000).join("\n");
  return FRAME_STYLES.flatMap(({ pattern, isInnermostLast }) => {
    const frames = [...text.matchAll(pattern)].flatMap((match) => {
      const file = projectFile(match[1] ?? match[3], repoRoot);
      return file ? [{ file, line: Number(match[2] ?? match[4]) }] : [];
    });
    return isInnermostLast ? frames.reverse() : frames;
  });
}

/** A failed test as a bug. */
export function bugOf(test: TestCase, repoRoot: string): BugInfo {
  const traceback = stripEscapes(test.traceback);
  const frames = framesOf(traceback, repoRoot);
  const outermostTest = frames.findLast(({ file }) => isTestFile(file)) ?? frames.at(-1);
  const testFile = test.file || outermostTest?.file || "";

  // The bug is more likely in the source than in the test that shows it.
  const sourceFrame = frames.find(({ file }) => file !== testFile && !isTestFile(file));
  const place = sourceFrame ?? frames.find(({ file }) => file === testFile);

  return {
    filePath: place?.file ?? testFile,
    errorMessage: stripEscapes(test.message).trim(),
    testName: test.name,
    testFile,
    lineNumber: place?.line ?? test.line ?? null,
    traceback: traceback || null,
  };
}

/** A message without what differs from run to run: addresses, temporary paths, pids, times and durations. */
export function steadyMessage(message: string): string {
  return message.replace(
    /\b0x[\da-f]{6,}|\S*\/(?:tmp|var\/folders|badguys-|pytest-of-)\S*|\bpid \d+|\d\d:\d\d:[\d.]+|\b[\d.]+ ?m?s\b/gi,
    "…",
  );
}
