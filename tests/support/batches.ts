// `deno test` starts an isolate for each file that it is given, which costs more than most of the files' tests. So a
// whole run is given the files of tests/batches/, each of which imports many. A file can still be run by itself.
import assert from "node:assert/strict";
import { fileURLToPath, pathToFileURL } from "node:url";
import { filesUnder } from "./files.ts";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const FOLDERS = ["lib", "testutil", "tests"];

/**
 * A test file belongs to the first batch that matches its path. Batches start in the order of their names, so the
 * longest come first, and no core is left idle at the end.
 */
const BATCHES: Record<string, RegExp> = {
  "01_guards": /^tests\/guards\/(?:leaks|lost_lanes|signals)_/,
  "02_toolchains": /^tests\/bugfix\/(?:pytest|runners|toolchains)_/,
  "03_guards": /^tests\/guards\//,
  "04_parity": /^tests\/parity\//,
  "05_bugfix": /^tests\/bugfix\//,
  "06_sweep": /^tests\/sweep\//,
  "07_suite": /^tests\/suite\//,
  "08_steps": /^tests\/(?:steps|lane)\//,
  "09_exec": /^tests\/exec\//,
  "10_docs": /^tests\/docs\//,
  "11_isolation": /^tests\/(?:isolation|scene)\//,
  "12_fence": /^tests\/fence\//,
  "13_examples": /^tests\/examples\//,
  "14_report": /^tests\/report\//,
  "15_cli": /^tests\/(?:cli|config)\//,
  "16_units": /^(?:lib|testutil)\//,
  "17_rest": /./,
};

/** Declares the tests of the batch whose module has this URL. */
export async function importBatch(url: string): Promise<void> {
  const present = [...Deno.readDirSync(`${ROOT}tests/batches`)].map(({ name }) => name).sort();
  assert.deepEqual(present, Object.keys(BATCHES).map((name) => `${name}.ts`), "a batch without a file is never run");

  const paths = FOLDERS.flatMap((folder) => filesUnder(ROOT + folder)).filter((path) => path.endsWith("_test.ts"));

  for (const path of paths.sort()) {
    const batch = Object.keys(BATCHES).find((name) => BATCHES[name].test(path.slice(ROOT.length)));
    if (url.endsWith(`/${batch}.ts`)) await import(pathToFileURL(path).href);
  }
}
