import { basename, join, resolve } from "node:path";
import { attempt, displayPath, isFile, isWithin } from "../../base/files.ts";
import type { Project } from "../../config/types.ts";
import { ConfigurationError, TestExecutionError } from "../model/errors.ts";
import { SourceTree } from "../source/source_tree.ts";
import { placesReport, REPORT, TEST_PATH } from "./invocation.ts";
import type { ProjectFiles, ProjectRunner } from "./runner.ts";
import { type RunnerName, RUNNERS } from "./table.ts";

const NAMES = Object.keys(RUNNERS) as RunnerName[];

function nameIt(names: readonly string[]): string {
  return `set continuous_bug_fix.runner to ${names.map((name) => `"${name}"`).join(" or ")}`;
}

function existing(path: string, repoRoot: string, key: "test_path" | "verify_path"): string {
  const real = attempt(() => Deno.realPathSync(resolve(repoRoot, path)));
  if (real) return real;

  throw new TestExecutionError(
    `the ${key.replace("_", " ")} does not exist: ${displayPath(resolve(repoRoot, path), repoRoot)}`,
    `name the tests with ${key === "test_path" ? "--test-path, or with " : ""}continuous_bug_fix.${key}`,
  );
}

function detectByCommand(testCmd: readonly string[]): RunnerName {
  if (placesReport(testCmd)) return "junit";

  const words = new Set<string | undefined>(testCmd.map((word) => basename(word)));
  const named = NAMES.find((name) => words.has(RUNNERS[name].program));
  if (named) return named;

  throw new ConfigurationError(
    "cannot tell which runner test_cmd starts",
    `set continuous_bug_fix.runner to one of ${NAMES.join(", ")}, or have the command write JUnit to ${REPORT}`,
  );
}

/** The tool whose tests are at a path, if there is one. */
function detectAt(path: string, files: ProjectFiles): RunnerName | undefined {
  const { repoRoot } = files.project;
  const there = files.tree.files.filter((file) => isWithin(join(repoRoot, file), path));

  // A file that is named outright is run whatever it is called.
  const candidates = isFile(path)
    ? [...there, join(path, `../test_${basename(path)}`), path.replace(/(?=\.\w+$)/, "_test")]
    : there;
  const found = NAMES.filter((name) =>
    candidates.some((file) => RUNNERS[name].isTest(file, files)) && RUNNERS[name].isUsed(files)
  );

  const hasManifest = (name: RunnerName): boolean =>
    path === repoRoot && (RUNNERS[name].manifests ?? []).some((file) => isFile(join(repoRoot, file)));
  const rankOf = (name: RunnerName): number => (RUNNERS[name].rank ?? 0) + (hasManifest(name) ? 2 : 0);
  const best = found.filter((name) => found.every((other) => rankOf(other) <= rankOf(name)));
  if (best.length < 2) return best[0];

  throw new ConfigurationError(`${displayPath(path, repoRoot)} holds tests for ${best.join(" and ")}`, nameIt(best));
}

function detect(files: ProjectFiles): RunnerName {
  const { repoRoot, testsDir, config } = files.project;
  const { testCmd, testPath } = config.continuousBugFix;
  if (testCmd.length > 0) return detectByCommand(testCmd);

  const path = testPath === undefined ? undefined : existing(testPath, repoRoot, "test_path");
  if (isWithin(path ?? testsDir, testsDir) && RUNNERS.badguys.isUsed(files)) return "badguys";

  const found = path ? detectAt(path, files) : detectAt(join(repoRoot, "tests"), files) ?? detectAt(repoRoot, files);
  if (found) return found;

  throw new TestExecutionError(
    `no tests for a known runner were found in ${path ? displayPath(path, repoRoot) : "the project"}`,
    `check the test path; for another runner, set continuous_bug_fix.test_cmd to write JUnit to ${REPORT}`,
  );
}

/** The runner that the config names, or that fits the project. */
export function chooseRunner(project: Project, tree: SourceTree = new SourceTree(project.repoRoot)): ProjectRunner {
  const { repoRoot } = project;
  const { runner, testCmd, ...settings } = project.config.continuousBugFix;
  const files = { project, tree };

  const name = runner === "auto" ? detect(files) : runner;
  const kind = placesReport(testCmd) && !RUNNERS[name].readsJunit ? RUNNERS.junit : RUNNERS[name];
  const tool = kind.create(testCmd, files);

  const testPath = existing(settings.testPath ?? kind.defaultPath?.(project) ?? repoRoot, repoRoot, "test_path");
  const verifyPath = existing(settings.verifyPath ?? testPath, repoRoot, "verify_path");
  const ignoresPaths = placesReport(testCmd) && !testCmd.join().includes(TEST_PATH);
  const covers = (outer: string, inner: string): boolean => ignoresPaths || isWithin(inner, outer);
  const verifyPaths = covers(testPath, verifyPath)
    ? [testPath]
    : covers(verifyPath, testPath)
    ? [verifyPath]
    : [testPath, verifyPath];

  const isCovered = (file: string): boolean => verifyPaths.some((path) => covers(path, join(repoRoot, file)));
  const unchecked = tree.files.filter((file) => !isCovered(file) && kind.isTest(file, files));

  return { name, tool, testPath, verifyPaths, unchecked, takesSuiteLock: kind.takesSuiteLock ?? false };
}
