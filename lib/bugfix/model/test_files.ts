import { basename, join } from "node:path";
import { entriesOf, isFolder } from "../../base/files.ts";

/** The names that pytest collects by default. */
export const PYTHON_TEST = /(?:^|\/)(?:test_[^/]*|[^/]*_test)\.py$/;

/** The names that `deno test` collects. */
export const DENO_TEST = /(?:(?:^|[/_.])test|(?:^|\/)__tests__\/.*)\.(?:[jt]sx?|m[jt]s)$/;

const TEST_NAME = /^(?:test|test[_-].*|.*[._-](?:test|spec))\.\w+$|\.(?:snap|bats)$/;
const TEST_FOLDER = /(?:^|\/)(?:tests?|__tests__|__snapshots__|testdata)\//;
const NOT_SEARCHED = /^(?:\..*|node_modules|venv|__pycache__)$/;

/** Whether a path, relative to the repo root, is by common convention a test or belongs to one. */
export function isTestFile(path: string): boolean {
  return TEST_NAME.test(basename(path)) || TEST_FOLDER.test(path);
}

/** The files at or below a path, in order. */
export function filesAt(path: string): string[] {
  if (!isFolder(path)) return [path];
  return entriesOf(path).filter(({ name }) => !NOT_SEARCHED.test(name))
    .flatMap(({ name, isDirectory }) => isDirectory ? filesAt(join(path, name)) : [join(path, name)]).sort();
}
