import { projectFile } from "../bug.ts";
import type { JunitCase } from "../junit.ts";
import type { TestCase } from "../test_case.ts";
import type { Runner } from "./runner.ts";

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

/** Runs any command that writes JUnit to `{{report}}`. */
export function junitRunner(testPath: string, testCmd: readonly string[]): Runner {
  return {
    name: "junit",
    testPath,
    async run(trial) {
      const result = await trial.report(testCmd);
      return trial.accept(result, result.cases).map((test) => fromJunit(test, trial.bench.project.repoRoot));
    },
  };
}
