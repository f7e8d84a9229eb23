import { join } from "node:path";
import { escapeRegExp } from "../../base/text.ts";
import { REPORT } from "./invocation.ts";
import { jestLikeTool } from "./jest_report.ts";
import { flagsAmong, installedTool, SCRIPT_TEST, scriptCommand, scriptToolOf } from "./package_json.ts";
import type { ProjectFiles, RunnerKind, TestTool } from "./runner.ts";

/** The flags of the project's test script that say how its tests run. Those for watching and reporting are left. */
const SWITCHES = /^(?:-i|--(?:runInBand|forceExit))$/;
const OPTIONS = /^(?:-c|--(?:config|rootDir|env|testEnvironment|testTimeout))$/;

/** `--ci` writes no new snapshot, and watchman would be left running. */
const REPORT_FLAGS = [
  ...["--json", `--outputFile=${REPORT}`, "--testLocationInResults"],
  ...["--ci", "--bail=0", "--coverage=false", "--watchman=false"],
];

function create(testCmd: readonly string[], { tree }: ProjectFiles): TestTool {
  const { prefix, words } = scriptCommand(tree, "jest");

  // Jest runs ES modules only when node gets a flag, as in `node --experimental-vm-modules node_modules/.bin/jest`.
  const [node, script] = [words.indexOf("node"), words.findIndex((word) => /\/jest(?:\.js)?$/.test(word))];
  const program = node >= 0 && script > node ? words.slice(node, script + 1) : [installedTool("jest", tree.root)];

  return jestLikeTool({
    command: testCmd.length > 0 ? testCmd : [...prefix, ...program, ...flagsAmong(words, SWITCHES, OPTIONS)],
    reportFlags: REPORT_FLAGS,
    filterFor: (path) => `^${escapeRegExp(join(tree.root, path))}(?:/|$)`,
  }, tree);
}

/** Runs jest. */
export const jestRunner: RunnerKind = {
  program: "jest",
  isTest: (file) => SCRIPT_TEST.test(file),
  isUsed: ({ tree }) => scriptToolOf(tree) === "jest",
  manifests: ["package.json"],
  create,
};
