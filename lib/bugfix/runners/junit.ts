import { projectFile } from "../model/bug.ts";
import { ConfigurationError } from "../model/errors.ts";
import type { TestCase } from "../model/test_case.ts";
import { REPORT, TEST_PATH } from "./invocation.ts";
import type { JunitCase } from "./junit_xml.ts";
import type { RunnerKind, RunTests } from "./runner.ts";

function fromJunit(test: JunitCase, repoRoot: string): TestCase {
  const fileOf = (path: string): string | undefined => projectFile(path, repoRoot);

  // Node reports a file that does not load as a case with that file's name.
  const wholeFile = test.suites.length === 0 && test.classname === "test" ? fileOf(test.name) : undefined;
  if (wholeFile) return { ...test, name: wholeFile, file: wholeFile, isWholeFile: true };

  // Node's classname is always "test".
  const owners = [...test.suites, test.classname].filter((name) => name && name !== "test" && !fileOf(name));
  const file = [test.file, test.classname, ...test.suites].map(fileOf).find(Boolean) ?? "";
  return { ...test, file, name: [...new Set(owners), test.name].join(" > ") };
}

function checkCommand(testCmd: readonly string[]): void {
  if (!testCmd.some((word) => word.includes(REPORT))) {
    throw new ConfigurationError(
      `runner "junit" needs a test_cmd that writes its report to ${REPORT}`,
      `write, say, test_cmd = ["node", "--test", "--test-reporter=junit", "--test-reporter-destination=${REPORT}"]`,
    );
  }
}

function create(_testPath: string, testCmd: readonly string[]): RunTests {
  return async (invocation) => {
    const result = await invocation.report(testCmd);
    return invocation.accept(result, result.cases).map((test) => fromJunit(test, invocation.context.project.repoRoot));
  };
}

/** Runs any command that writes JUnit to `{{report}}`. */
export const junitRunner: RunnerKind = {
  findsOwnTests: (testCmd) => !testCmd.some((word) => word.includes(TEST_PATH)),
  checkCommand,
  create,
};
