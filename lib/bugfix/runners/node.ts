import { join } from "node:path";
import { isFile, isWithin } from "../../base/files.ts";
import { pathMatcher } from "../../base/glob.ts";
import { escapeRegExp } from "../../base/text.ts";
import type { TestCase } from "../model/test_case.ts";
import { listProjectFiles } from "../source/source_tree.ts";
import { REPORT, type TestInvocation } from "./invocation.ts";
import { NODE_REPORTER, parseNodeReport } from "./node_report.ts";
import { flagsAmong, installedTool, scriptCommand, scriptToolOf, warnOfLinkedPackages } from "./package_json.ts";
import type { ProjectFiles, RunnerKind, TestTool } from "./runner.ts";

/** The names that `node --test` collects. */
const NODE_TEST = /(?:(?:^|[/._-])test|(?:^|\/)test-[^/]*|(?:^|\/)test\/.*)\.[cm]?[jt]s$/;

/** The flags of the project's test script that say how its tests run. Those for watching and reporting are left. */
const SWITCHES = /^--(?:experimental-(?!test-coverage)[\w-]+|no-warnings|expose-gc|test-force-exit)$/;
const OPTIONS =
  /^(?:-r|-C|--(?:import|require|loader|experimental-loader|conditions|env-file|test-(?:concurrency|timeout)))$/;

function create(testCmd: readonly string[], { tree }: ProjectFiles): TestTool {
  const { prefix, words } = scriptCommand(tree, "node");
  const flags = flagsAmong(words, SWITCHES, OPTIONS);
  const program = words.includes("tsx") && !words.includes("node") ? installedTool("tsx", tree.root) : "node";
  const command = testCmd.length > 0 ? testCmd : [...prefix, program, ...flags, "--test"];
  const globs = words.slice(words.indexOf("--test") + 1).filter((word) =>
    /^[^-].*[*/.]|^tests?$/.test(word) && !flags.includes(word)
  );

  // Files are named one by one, since releases of node disagree on what a folder or a glob means.
  const filesAt = ({ relativePath, path }: TestInvocation): string[] => {
    if (isFile(path)) return [relativePath];
    if (!relativePath && globs.length === 0) return [];

    const matches = pathMatcher(globs.map((glob) => `/${glob.replace(/^\.\//, "")}`));
    const isTest = (file: string): boolean =>
      globs.length > 0 ? /\.[cm]?[jt]sx?$/.test(file) && matches(file) : NODE_TEST.test(file);
    return listProjectFiles(tree.root).filter((file) => isWithin(join(tree.root, file), path) && isTest(file));
  };

  const run = async (invocation: TestInvocation, selection: readonly string[]): Promise<TestCase[]> => {
    const reporter = join(invocation.context.tempDir, "reporter.mjs");
    Deno.writeTextFileSync(reporter, NODE_REPORTER);

    // Node takes no flag after a file, and a test_cmd may end in some.
    const cut = command.includes("--test") ? command.indexOf("--test") + 1 : command.length;
    const added = [`--test-reporter=${reporter}`, `--test-reporter-destination=${REPORT}`];
    const argv = [...command.slice(0, cut), ...added, ...command.slice(cut), ...selection];
    const result = await invocation.reportAs(argv, (text) => parseNodeReport(text, tree.root));
    return invocation.accept(result, result.cases);
  };

  // A subtest runs only if its parent does, so the pattern names the outermost test and all those inside it.
  const select = (tests: readonly TestCase[]): string[] => {
    const files = [...new Set(tests.map(({ file }) => `./${file}`))];
    if (tests.some(({ selector }) => !selector)) return files;

    const titles = new Set(tests.flatMap(({ name, selector }) => [selector!, ...name.split(" > ")]));
    return [`--test-name-pattern=^(?:${[...titles].map(escapeRegExp).join("|")})$`, ...files];
  };

  return {
    run(invocation) {
      warnOfLinkedPackages(invocation, tree);
      const files = filesAt(invocation);
      const isEmpty = files.length === 0 && (invocation.relativePath !== "" || globs.length > 0);
      return isEmpty ? Promise.resolve([]) : run(invocation, files.map((file) => `./${file}`));
    },
    runOnly: (invocation, tests) => run(invocation, select(tests)),
    rerunCommand: (test) => [...command, ...select([test])],
  };
}

/** Runs `node --test`. */
export const nodeRunner: RunnerKind = {
  program: "node",
  isTest: (file) => NODE_TEST.test(file) || /\.spec\.[cm]?[jt]s$/.test(file),
  isUsed: ({ tree }) => scriptToolOf(tree) === "node",
  manifests: ["package.json"],
  create,
};
