import { basename, relative, resolve } from "node:path";
import { isFile, isWithin } from "../../base/files.ts";
import { pathMatcher } from "../../base/glob.ts";
import type { Project } from "../../config/types.ts";
import type { TestRun } from "../model/test_case.ts";
import { filesAt, isTestFile } from "../model/test_files.ts";
import type { Declarations } from "../runners/runner.ts";
import { holdsInlineTests } from "../source/inline_tests.ts";
import { languageOf } from "../source/languages.ts";
import { setupFilesOf } from "../source/setup_files.ts";
import type { SourceTree } from "../source/source_tree.ts";
import { TestCodeDetector } from "../source/test_code.ts";

/** What decides which tests run and how, and what git sees of a fix. */
const CONFIGURATION = [
  "{conftest,pytest,sitecustomize,usercustomize}.py",
  "{,.}pytest.{ini,toml}",
  "{tox.ini,setup.cfg,pyproject.toml}",
  "{deno.json,deno.jsonc,package.json}",
  "{jest,vite,vitest,babel}.config.*",
  "{jest,vitest}.{setup,workspace,projects}.*",
  "{.mocharc*,.babelrc*,__mocks__}",
  "{go.mod,go.work,Cargo.toml,.cargo}",
  "_setup.{toml,ts}",
  ".git{ignore,attributes}",
];

/** What a fix may do to each path, relative to the repo root. */
export interface Protection {
  /** It may be neither changed nor added. */
  isConfiguration(path: string): boolean;
  /** It is configuration that a test runner or git loads by itself. */
  steersTests(path: string): boolean;
  /** It may be added, but not changed. */
  isTest(path: string): boolean;
  /** It may be changed, but for the tests inside it. */
  mayHoldTests(path: string): boolean;
}

/** Whether tests stand beside the code in a folder, as `calc_test.ts` beside `calc.ts`. */
function holdsSource(folder: string, repoRoot: string): boolean {
  if (isWithin(repoRoot, folder) || /^(?:src|lib|app)$/.test(basename(folder))) return true;

  const files = new Set(filesAt(folder));
  return [...files].some((file) => {
    // Go and Rust keep their tests with the code, whatever the files are called.
    if (/\.(?:go|rs)$/.test(file)) return !isTestFile(relative(repoRoot, file));

    const subject = file.replace(/[._](?:test|spec)(?=\.\w+$)|(?<=\/)test_(?=[^/]*$)/, "");
    return subject !== file && files.has(subject);
  });
}

/** The path by which a file is imported. */
function moduleOf(file: string): string {
  return file.replace(/(?:\/(?:__init__|index))?\.\w+$/, "");
}

/** The protection for the fix of a bug in `testFile`. It reads the project now, so ask before the fixer runs. */
export function protectionFor(
  project: Project,
  tree: SourceTree,
  { testPaths, testFile, run, declared }: {
    testPaths: readonly string[];
    testFile: string;
    run: TestRun;
    declared?: Declarations;
  },
): Protection {
  const { repoRoot, configPath, testsDir } = project;
  const { protect, testCmd, fixerCmd = [] } = project.config.continuousBugFix;
  const fromRoot = (path: string): string => relative(repoRoot, path);

  const [isStandard, isListed] = [pathMatcher(CONFIGURATION), pathMatcher(protect)];
  const scriptOf = (argv: readonly string[]): string[] =>
    argv.map((word) => resolve(repoRoot, word)).filter((path) => isWithin(path, repoRoot) && isFile(path)).slice(0, 1);

  // The fixer's later words may be the very files that it is to mend, as in `deno fmt src/a.ts`.
  const named = [...configPath ? [configPath] : [], ...scriptOf(testCmd), ...scriptOf(fixerCmd.slice(0, 1))];
  const configuration = new Set([...named.map(fromRoot), ...setupFilesOf(tree, testCmd)]);

  const code = new TestCodeDetector(tree, testFile);
  const reported = new Set([...run.values()].map(({ file }) => file));
  const inline = new Set([...reported].filter((file) => holdsInlineTests(file, tree.text(file))));
  const helpers = new Set(tree.files.filter((file) => code.isFile(file)));
  const folders = [testsDir, ...testPaths].filter((folder) => !holdsSource(folder, repoRoot)).map(fromRoot);

  // A new helpers/__init__.py is imported in place of helpers.py, and a new helpers.js in place of helpers.ts.
  const existing = new Set(tree.files);
  const modules = new Set([...helpers, ...configuration].filter(languageOf).map(moduleOf));
  const shadows = (path: string): boolean => !existing.has(path) && !!languageOf(path) && modules.has(moduleOf(path));
  const steersTests = (path: string): boolean => configuration.has(path) || isStandard(path);

  return {
    steersTests,
    isConfiguration: (path) => steersTests(path) || isListed(path),
    isTest: (path) =>
      isTestFile(path) || helpers.has(path) || shadows(path) || declared?.isData(resolve(repoRoot, path)) ||
      (!inline.has(path) && (reported.has(path) || folders.some((folder) => isWithin(path, folder)))),
    mayHoldTests: (path) => inline.has(path) || path.endsWith(".rs"),
  };
}
