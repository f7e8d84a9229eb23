import { join } from "node:path";
import { isFolder } from "../../base/files.ts";
import type { Project } from "../../config/types.ts";
import { ConfigurationError } from "../model/errors.ts";
import type { TestCase } from "../model/test_case.ts";
import { hasTestName } from "../model/test_files.ts";
import { projectFile } from "../source/source_tree.ts";
import { filledIn, placesReport, REPORT, TEST_PATH, type TestInvocation } from "./invocation.ts";
import type { JunitCase } from "./junit_xml.ts";
import type { ProjectFiles, RunnerKind, TestTool } from "./runner.ts";

function fromJunit(test: JunitCase, repoRoot: string): TestCase {
  const fileOf = (path: string): string | undefined => projectFile(path, repoRoot);

  // Node and vitest report a file that does not load as a case with that file's name.
  const isNamedAsFile = test.classname === test.name || (test.suites.length === 0 && test.classname === "test");
  const wholeFile = isNamedAsFile ? fileOf(test.name) : undefined;
  if (wholeFile) return { ...test, name: wholeFile, file: wholeFile, isWholeFile: true };

  // Node's classname is always "test".
  const owners = [...test.suites, test.classname].filter((name) => name && name !== "test" && !fileOf(name));
  const file = [test.file, test.classname, ...test.suites].map(fileOf).find(Boolean) ?? "";
  return { ...test, file, name: [...new Set(owners), test.name].join(" > ") };
}

function checkCommand(testCmd: readonly string[]): void {
  if (!placesReport(testCmd)) {
    throw new ConfigurationError(
      `runner "junit" needs a test_cmd that writes its report to ${REPORT}`,
      `write, say, test_cmd = ["node", "--test", "--test-reporter=junit", "--test-reporter-destination=${REPORT}"]`,
    );
  }
}

/** `tests`, if the project has that folder. */
export function testsFolderOrRoot({ repoRoot }: Project): string {
  return isFolder(join(repoRoot, "tests")) ? "tests" : ".";
}

/** A command that places `{{report}}`, for a person to run on the tests at a path. */
export function byHand(command: readonly string[], path: string): string[] {
  return filledIn(command, ".badguys/bug-fix/rerun.xml", path || ".");
}

function create(testCmd: readonly string[], { tree }: ProjectFiles): TestTool {
  checkCommand(testCmd);

  const run = async (invocation: TestInvocation, command: readonly string[]): Promise<TestCase[]> => {
    const result = await invocation.report(command);
    return invocation.accept(result, result.cases).map((test) => fromJunit(test, tree.root));
  };

  const runFiles = async (invocation: TestInvocation, tests: readonly TestCase[]): Promise<TestCase[]> => {
    const cases: TestCase[] = [];

    for (const file of new Set(tests.map(({ file }) => file))) {
      cases.push(...await run(invocation, filledIn(testCmd, REPORT, join(tree.root, file))));
    }

    return cases;
  };

  return {
    run: (invocation) => run(invocation, testCmd),
    runOnly: testCmd.join().includes(TEST_PATH) ? runFiles : undefined,
    rerunCommand: ({ file }) => byHand(testCmd, file),
  };
}

/** Runs any command that writes JUnit to `{{report}}`. */
export const junitRunner: RunnerKind = {
  isTest: hasTestName,
  isUsed: () => false,
  defaultPath: testsFolderOrRoot,
  create,
};
