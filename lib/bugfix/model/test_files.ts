import { basename, join } from "node:path";
import { entriesOf, isFolder } from "../../base/files.ts";

/** The names that pytest collects by default. */
export const PYTHON_TEST = /(?:^|\/)(?:test_[^/]*|[^/]*_test)\.py$/;

/** The names that `deno test` collects. */
export const DENO_TEST = /(?:(?:^|[/_.])test|(?:^|\/)__tests__\/.*)\.(?:[jt]sx?|m[jt]s)$/;

const TEST_NAME = /^(?:test|test[_-].*|.*[._-](?:test|spec))\.\w+$|\.bats$|^tests\.rs$/;
const TEST_FOLDER = /(?:^|\/)(?:tests?|__tests__|__snapshots__|__mocks__|testdata)\//;
const NOT_SEARCHED = /^(?:\..*|node_modules|venv|__pycache__)$/;

/** Whether a file is named as a test is. */
export function hasTestName(path: string): boolean {
  return TEST_NAME.test(basename(path));
}

/** Whether a path, relative to the repo root, is by common convention a test or belongs to one. */
export function isTestFile(path: string): boolean {
  return hasTestName(path) || path.endsWith(".snap") || TEST_FOLDER.test(path);
}

/** What a file is about, by its name: `calc` for `calc.py`, `_calc.py`, `test_calc.py` and `calc.spec.ts`. */
export function subjectOf(path: string): string {
  const stem = basename(path).replace(/\.\w+$/, "");
  return stem.replace(/^test[_-]|[._-](?:test|spec)$|^_+/g, "").toLowerCase();
}

/** The files at or below a path, in order. */
export function filesAt(path: string): string[] {
  if (!isFolder(path)) return [path];
  return entriesOf(path).filter(({ name }) => !NOT_SEARCHED.test(name))
    .flatMap(({ name, isDirectory }) => isDirectory ? filesAt(join(path, name)) : [join(path, name)]).sort();
}
