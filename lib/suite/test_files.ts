import { reasonOf, Refusal } from "../base/errors.ts";
import { displayPath, entriesOf, isFolder } from "../base/files.ts";
import { compareCodePoints } from "../base/text.ts";
import type { Project } from "../config/types.ts";

const TEST_FILE = /^test_.*\.(?:ts|js|toml)$/;
/** Names that were surely meant as a test's: another case, a dash, the suffix style, or a neighbouring extension. */
const NEAR_MISS =
  /^(?:\s*tests?[-_. ].*|test[A-Z0-9].*|.*[-_.](?:test|spec))\.(?:[cm]?[tj]sx?|to?ml|ya?ml)(?:\.txt|\s+)?$/i;

/** The files under the tests folder, as absolute paths in code-point order. */
export interface TestFiles {
  tests: string[];
  nearMisses: string[];
}

function walk(folder: string, found: TestFiles, visited: Set<string>): void {
  const real = Deno.realPathSync(folder);
  if (visited.has(real)) return;
  visited.add(real);
  for (const { name, isDirectory, isSymlink } of entriesOf(folder)) {
    const path = `${folder}/${name}`;
    if (name.startsWith(".") || name === "node_modules") continue;
    if (isDirectory || (isSymlink && isFolder(path))) walk(path, found, visited);
    else if (TEST_FILE.test(name) && !name.endsWith(".d.ts")) found.tests.push(path);
    else if (NEAR_MISS.test(name)) found.nearMisses.push(path);
  }
}

/** Lists the test files, and those whose names are nearly a test's. */
export function findTestFiles({ testsDir, repoRoot }: Project): TestFiles {
  const shown = displayPath(testsDir, repoRoot);
  if (!isFolder(testsDir)) {
    throw new Refusal(
      `no tests found: there is no folder ${shown}`,
      "create it with a test in it, or correct suite.tests_dir",
    );
  }
  const found: TestFiles = { tests: [], nearMisses: [] };
  try {
    walk(testsDir, found, new Set());
  } catch (error) {
    throw new Refusal(`cannot list the tests in ${shown}: ${reasonOf(error)}`, "make it and its subfolders readable");
  }
  found.tests.sort(compareCodePoints);
  found.nearMisses.sort(compareCodePoints);
  return found;
}
