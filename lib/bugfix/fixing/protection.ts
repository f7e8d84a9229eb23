import { basename, relative, resolve } from "node:path";
import { isFile, isWithin } from "../../base/files.ts";
import { pathMatcher } from "../../base/glob.ts";
import type { Project } from "../../config/types.ts";
import type { TestRun } from "../model/test_case.ts";
import { filesAt, isTestFile } from "../model/test_files.ts";

/** What decides which tests run and how, and what git sees of a fix. */
const CONFIGURATION = [
  "{conftest,pytest,sitecustomize}.py",
  "{,.}pytest.{ini,toml}",
  "{tox.ini,setup.cfg,pyproject.toml}",
  "{deno.json,deno.jsonc,package.json}",
  "{jest,vitest}.config.*",
  ".mocharc*",
  ".git{ignore,attributes}",
];

/** Whether tests stand beside the code in a folder, as `calc_test.ts` beside `calc.ts`. */
function holdsSource(folder: string, repoRoot: string): boolean {
  if (isWithin(repoRoot, folder) || /^(?:src|lib|app)$/.test(basename(folder))) return true;

  const files = new Set(filesAt(folder));
  return [...files].some((file) => {
    const subject = file.replace(/[._](?:test|spec)(?=\.\w+$)|(?<=\/)test_(?=[^/]*$)/, "");
    return subject !== file && files.has(subject);
  });
}

/** Tells, for a path relative to the repo root, whether a fix may not touch it. Ask before the fixer runs. */
export function protectionFor(project: Project, testPath: string, run: TestRun): (path: string) => boolean {
  const { repoRoot, configPath, testsDir } = project;
  const { protect, testCmd, fixerCmd = [] } = project.config.continuousBugFix;

  const matchesGlob = pathMatcher([...CONFIGURATION, ...protect]);
  const scriptOf = (argv: readonly string[]): string[] =>
    argv.map((word) => resolve(repoRoot, word)).filter((path) => isWithin(path, repoRoot) && isFile(path)).slice(0, 1);
  const places = [
    ...configPath ? [configPath] : [],
    ...[testsDir, testPath].filter((folder) => !holdsSource(folder, repoRoot)),
    ...scriptOf(testCmd),
    // Later words may be the very files that it is to mend, as in `deno fmt src/a.ts`.
    ...scriptOf(fixerCmd.slice(0, 1)),
  ].map((path) => relative(repoRoot, path));
  const reported = new Set([...run.values()].map(({ file }) => file));
  return (path) =>
    isTestFile(path) || reported.has(path) || places.some((place) => isWithin(path, place)) ||
    matchesGlob(path);
}
