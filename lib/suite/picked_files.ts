// A run of a few files need not read the rest of a large suite. But the guard test always runs, wherever it is.
import { dirname, resolve } from "node:path";
import { attempt, entryAt, isWithin } from "../base/files.ts";
import type { Project } from "../config/types.ts";
import { formatOf } from "../formats/table.ts";
import { markdownFormat } from "../formats/transcript/formats.ts";
import { stemOf } from "../formats/variants.ts";
import { C } from "../process/io/calls.ts";
import { cString, libc } from "../process/libc.ts";
import type { Narrowing } from "./selection.ts";

const buffer = new Uint8Array(65536);
const decoder = new TextDecoder();

/** The key in either spelling; or an escape or UTF-16, which might hide it. */
const SHOWS_GUARD = /is_?guard|\\[ux]|\0/i;
/** A script can also get the key from another file. */
const OWN_IMPORTS = /\bimport\b[^"';]*["'](?:badguys|badguys\/testutil|node:[\w/]+)["']/g;
const READS_OTHER_FILES = /\b(?:import|from|require|await|Deno|process)\b|Sync\b/;

/** The text of a small file. Deno's own calls take several times as long. */
function peek(file: string): string | undefined {
  const descriptor = libc.open(cString(file), C.O_NONBLOCK);
  if (descriptor < 0) return undefined;

  const size = libc.read(descriptor, buffer, BigInt(buffer.length));
  libc.close(descriptor);
  return size >= 0 && size < buffer.length ? decoder.decode(buffer.subarray(0, size)) : undefined;
}

/** Whether a test file with this text might declare that it is the guard test. In doubt it does. */
export function mayBeGuard(file: string, text: string | undefined): boolean {
  if (text === undefined || SHOWS_GUARD.test(text)) return true;
  return /\.[jt]s$/.test(file) && READS_OTHER_FILES.test(text.replace(OWN_IMPORTS, ""));
}

/** The test file that a typed path surely means. */
function fileAt(path: string, files: readonly string[], cwd: string, project: Project): string | undefined {
  const found = [cwd, project.testsDir, project.repoRoot].map((base) => resolve(base, path))
    .find((candidate) => attempt(() => entryAt(candidate)));
  return found !== undefined && files.includes(found) ? found : undefined;
}

/** Markdown in a fixture is no test, and any of the other files may be the one that names that fixture. */
function mayBeData(file: string, { testsDir }: Project): boolean {
  return formatOf(file) === markdownFormat && dirname(file) !== testsDir && isWithin(file, testsDir);
}

/** Of a suite's files, those that a run has to read. Undefined means all. */
export function pickFiles(files: readonly string[], narrowing: Narrowing, project: Project): string[] | undefined {
  const { paths, cwd, tags, lastFailed } = narrowing;
  const { filters, guard: { guardTestName } } = project.config;
  // Each of these is checked against the whole suite.
  if (paths.length === 0 || tags || lastFailed || filters.include.length + filters.exclude.length > 0) return undefined;

  const picked = new Set(paths.map((path) => fileAt(path, files, cwd, project)));
  if (picked.has(undefined)) return undefined;

  // A listed transcript may have its folders in front of its stem.
  const isGuard = (file: string): boolean =>
    guardTestName === undefined ? mayBeGuard(file, peek(file)) : guardTestName.endsWith(stemOf(file));
  // Namesakes too: two tests of one name are an error, since they would share a log and their snapshots.
  const stems = new Set(files.filter((file) => picked.has(file) || isGuard(file)).map(stemOf));
  const chosen = files.filter((file) => stems.has(stemOf(file)));
  return chosen.some((file) => mayBeData(file, project)) ? undefined : chosen;
}
