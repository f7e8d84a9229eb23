import { dirname } from "node:path";
import { isFile } from "../../base/files.ts";
import { escapeRegExp } from "../../base/text.ts";
import type { TestCase } from "../model/test_case.ts";
import { SourceTree } from "../source/source_tree.ts";
import { GO_CRASH, parseGoReport, testFunctionsIn } from "./go_report.ts";
import type { TestInvocation } from "./invocation.ts";
import type { ProjectFiles, RunnerKind, TestTool } from "./runner.ts";

/** Go would otherwise start a helper for its usage counters once a day, and leave it running. */
const ENV = { GO_TELEMETRY_CHILD: "2" };

const packageAt = (folder: string): string => folder === "." ? "." : `./${folder}`;

const TEST_FUNCTION = /^(?:Test|Example|Fuzz)/;

const anyOf = (names: readonly string[]): string => `^(?:${names.map(escapeRegExp).join("|")})$`;

/** The outermost tests of these. */
function functionsOf(tests: readonly TestCase[]): string[] {
  return [...new Set(tests.map(({ selector = "" }) => selector.split("/")[0]))];
}

/** A pattern for `-run`, which has one part for each level of subtests. */
function patternFor(tests: readonly TestCase[]): string {
  if (tests.length > 1) return anyOf(functionsOf(tests));
  return tests[0].selector!.split("/").map((part) => `^${escapeRegExp(part)}$`).join("/");
}

function select(tests: readonly TestCase[]): string[] {
  const packages = new Set(tests.map(({ unit }) => packageAt(unit!)));
  return [...packages, ...tests.every(({ selector }) => selector) ? ["-run", patternFor(tests)] : []];
}

function create(testCmd: readonly string[], { tree: { root } }: ProjectFiles): TestTool {
  const command = testCmd.length > 0 ? testCmd : ["go", "test"];

  const runOnce = async (invocation: TestInvocation, selection: readonly string[]): Promise<TestCase[]> => {
    const { result, output } = await invocation.capture([...command, "-json", "-count=1", ...selection], ENV);
    const cases = parseGoReport(output, new SourceTree(root));

    const unbuilt = cases.find(({ isWholeFile, traceback }) =>
      isWholeFile && /^# /.test(traceback) && !/\.go\b/.test(traceback)
    );
    if (unbuilt) {
      throw invocation.error(`go cannot build, and names no source file: ${unbuilt.message}`, "mend that by hand");
    }

    return invocation.accept(result, cases.length > 0 || result.code === 0 ? cases : undefined);
  };

  /** After a panic, runs the rest of that package, so that no test is missing from what a fix is compared with. */
  const run = async (
    invocation: TestInvocation,
    selection: string[],
    wanted?: readonly string[],
  ): Promise<TestCase[]> => {
    const all = await runOnce(invocation, selection);
    const hasCrash = (cases: readonly TestCase[]): boolean =>
      cases.some(({ selector, traceback }) => selector && GO_CRASH.test(traceback));

    for (const [unit, cases] of Map.groupBy(all, ({ unit }) => unit!)) {
      if (!hasCrash(cases)) continue;

      let left = [...testFunctionsIn(unit, new SourceTree(root)).keys()]
        .filter((name) => TEST_FUNCTION.test(name) && (wanted?.includes(name) ?? true));

      for (let latest = cases; hasCrash(latest);) {
        left = left.filter((name) => !latest.some(({ selector }) => selector === name));
        latest = left.length > 0 ? await runOnce(invocation, [packageAt(unit), "-run", anyOf(left)]) : [];
        all.push(...latest);
      }
    }

    return all;
  };

  return {
    run(invocation) {
      const { path, relativePath } = invocation;
      return run(invocation, [
        isFile(path) ? packageAt(dirname(relativePath)) : `${packageAt(relativePath || ".")}/...`,
      ]);
    },
    runOnly: (invocation, tests) =>
      run(invocation, select(tests), tests.every(({ selector }) => selector) ? functionsOf(tests) : undefined),
    rerunCommand: (test) => [...command, ...select([test])],
  };
}

/** Runs `go test`. */
export const goRunner: RunnerKind = {
  program: "go",
  isTest: (file) => file.endsWith("_test.go"),
  isUsed: ({ tree }) => Boolean(tree.find("go.mod")),
  manifests: ["go.mod"],
  // A Python or JavaScript suite in the same folder is there to test the built program.
  rank: -1,
  create,
};
