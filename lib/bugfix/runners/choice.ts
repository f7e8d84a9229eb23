import { basename, join, relative, resolve } from "node:path";
import { attempt, displayPath, isFile, isWithin } from "../../base/files.ts";
import type { Project } from "../../config/types.ts";
import { ConfigurationError, TestExecutionError } from "../model/errors.ts";
import { DENO_TEST, filesAt, PYTHON_TEST } from "../model/test_files.ts";
import { REPORT, TEST_PATH } from "./invocation.ts";
import type { TestRunner } from "./runner.ts";
import { type RunnerName, RUNNERS } from "./table.ts";

const NAME_IT = `set continuous_bug_fix.runner to "badguys", "pytest", "deno" or "junit"`;

function existing(path: string, repoRoot: string): string {
  const real = attempt(() => Deno.realPathSync(path));
  if (real) return real;

  throw new TestExecutionError(
    `the test path does not exist: ${displayPath(path, repoRoot)}`,
    "name the tests with --test-path, or with continuous_bug_fix.test_path",
  );
}

function detectByCommand(testCmd: readonly string[]): RunnerName {
  if (testCmd.some((word) => word.includes(REPORT))) return "junit";

  const words = new Set<string | undefined>(testCmd.map((word) => basename(word)));
  const named = (Object.keys(RUNNERS) as RunnerName[]).find((name) => words.has(RUNNERS[name].program));
  if (named) return named;

  throw new ConfigurationError("cannot tell which runner test_cmd starts", `${NAME_IT}, or have it write ${REPORT}`);
}

function detect({ repoRoot, configPath, testsDir, config }: Project): RunnerName {
  const { testCmd, testPath } = config.continuousBugFix;
  if (testCmd.length > 0) return detectByCommand(testCmd);

  const hasSuite = configPath && filesAt(testsDir).some((file) => /\/test_[^/]*\.(?:toml|[jt]s)$/.test(file));
  if (hasSuite && testPath === undefined) return "badguys";

  const path = existing(resolve(repoRoot, testPath ?? "tests"), repoRoot);
  if (hasSuite && isWithin(path, testsDir)) return "badguys";

  const files = filesAt(path).map((file) => relative(repoRoot, file));
  const hasPython = files.some((file) => PYTHON_TEST.test(file) || (isFile(path) && file.endsWith(".py")));
  const hasScripts = files.some((file) => DENO_TEST.test(file) || (isFile(path) && /\.[jt]s$/.test(file)));
  const has = (name: string): boolean => isFile(join(repoRoot, name));
  const where = displayPath(path, repoRoot);
  if (hasPython && hasScripts) throw new ConfigurationError(`${where} holds tests in two languages`, NAME_IT);
  if (hasPython) return "pytest";
  if (hasScripts && (has("deno.json") || has("deno.jsonc") || !has("package.json"))) return "deno";

  throw new TestExecutionError(
    `no tests for badguys, pytest or deno test were found in ${where}`,
    `check the test path; for another runner, set continuous_bug_fix.test_cmd to write JUnit to ${REPORT}`,
  );
}

/** The runner that the config names, or that fits the project. */
export function chooseRunner(project: Project): TestRunner {
  const { repoRoot } = project;
  const { runner, testCmd, testPath } = project.config.continuousBugFix;

  const name = runner === "auto" ? detect(project) : runner;
  const kind = RUNNERS[name];
  kind.checkCommand?.(testCmd);

  const wanted = resolve(repoRoot, testPath ?? kind.defaultPath?.(project) ?? "tests");
  const mayBeMissing = testPath === undefined && kind.findsOwnTests?.(testCmd);
  const path = mayBeMissing ? attempt(() => Deno.realPathSync(wanted)) ?? repoRoot : existing(wanted, repoRoot);
  const command = testCmd.map((word) => word.split(TEST_PATH).join(path));

  return { name, testPath: path, takesSuiteLock: kind.takesSuiteLock ?? false, run: kind.create(path, command) };
}
