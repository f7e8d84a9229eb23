import { reasonOf, Refusal } from "../base/errors.ts";
import { displayPath, entriesOf, isFolder } from "../base/files.ts";
import { compareCodePoints } from "../base/text.ts";
import type { Project } from "../config/types.ts";
import { formatOf } from "./table.ts";

/** Names that were surely meant as a test's: another case, a dash, the suffix style, or a neighbouring extension. */
const NEAR_STEMS = [/^\s*tests?(?:[-_. ]|$)|[-_.](?:test|spec)$/i, /^[Tt]est[A-Z0-9]/];
const NEAR_EXTENSION = /\.(?:[cm]?[tj]sx?|to?ml|ya?ml)(?:\.txt|\s+)?$/i;
const NEAR_SETUP = /^(?:_+set[-_]?ups?\.(?:[cm]?[tj]s|to?ml|ya?ml)|setup\.toml)(?:\.txt)?$/i;

function isNearMiss(name: string): boolean {
  const stem = name.replace(NEAR_EXTENSION, "");
  return stem !== name && NEAR_STEMS.some((form) => form.test(stem));
}

function isFoundByName(name: string): boolean {
  const format = formatOf(name);
  return format !== undefined && !format.mustBeListed;
}

/** The files under the tests folder, as absolute paths in code-point order. */
interface TestFiles {
  tests: string[];
  nearMisses: string[];
  /** In no order. */
  snapshots: string[];
  /** With those whose names are nearly a set-up file's. */
  setups: string[];
}

/** Linked folders go into `links`, so that a folder with two paths is always listed under the same one. */
function walk(folder: string, found: TestFiles, visited: Set<string>, links: string[]): void {
  const real = Deno.realPathSync(folder);
  if (visited.has(real)) return;
  visited.add(real);
  const entries = entriesOf(folder).sort((left, right) => compareCodePoints(left.name, right.name));
  for (const { name, isDirectory, isSymlink } of entries) {
    const path = `${folder}/${name}`;
    if (name.startsWith(".") || name === "node_modules" || name.endsWith(".d.ts")) continue;
    if (isDirectory) walk(path, found, visited, links);
    else if (isSymlink && isFolder(path)) links.push(path);
    else if (name.startsWith("test_") && isFoundByName(name)) found.tests.push(path);
    else if (NEAR_SETUP.test(name)) found.setups.push(path);
    else if (name.endsWith(".snap")) found.snapshots.push(path);
    else if (isNearMiss(name)) found.nearMisses.push(path);
  }
}

/** Lists the test files, and those whose names are nearly a test's. */
export function findTestFiles({ testsDir, repoRoot, config }: Project): TestFiles {
  const shown = displayPath(testsDir, repoRoot);
  const found: TestFiles = { tests: [], nearMisses: [], snapshots: [], setups: [] };
  if (!isFolder(testsDir)) {
    // A suite may consist of listed transcripts alone.
    if (config.suite.transcripts.length > 0 && config.suite.testsDir === undefined) return found;
    throw new Refusal(
      `no tests found: there is no folder ${shown}`,
      "create it with a test in it, or correct suite.tests_dir",
    );
  }
  try {
    const [folders, visited] = [[testsDir], new Set<string>()];
    for (const folder of folders) walk(folder, found, visited, folders);
  } catch (error) {
    throw new Refusal(`cannot list the tests in ${shown}: ${reasonOf(error)}`, "make it and its subfolders readable");
  }
  found.tests.sort(compareCodePoints);
  found.nearMisses.sort(compareCodePoints);
  return found;
}
