import { join } from "node:path";
import { isFolder } from "../../base/files.ts";
import { REPORT } from "./invocation.ts";
import { jestLikeTool } from "./jest_report.ts";
import { flagsAmong, installedTool, SCRIPT_TEST, scriptCommand, scriptToolOf } from "./package_json.ts";
import type { ProjectFiles, RunnerKind, TestTool } from "./runner.ts";

/** The flags of the project's test script that say how its tests run. Those for watching and reporting are left. */
const SWITCHES = /^--(?:globals|dom|no-isolate|no-file-parallelism)$/;
const OPTIONS = /^(?:-c|-r|--(?:config|root|dir|environment|mode|project|pool|exclude|testTimeout))$/;

const REPORT_FLAGS = [
  "--run",
  "--reporter=json",
  `--outputFile.json=${REPORT}`,
  "--bail=0",
  "--coverage.enabled=false",
];

function create(testCmd: readonly string[], { tree }: ProjectFiles): TestTool {
  const { prefix, words } = scriptCommand(tree, "vitest");
  const own = [...prefix, installedTool("vitest", tree.root), "run", ...flagsAmong(words, SWITCHES, OPTIONS)];

  return jestLikeTool({
    command: testCmd.length > 0 ? testCmd : own,
    reportFlags: REPORT_FLAGS,
    filterFor: (path) => `./${path}${isFolder(join(tree.root, path)) ? "/" : ""}`,
  }, tree);
}

/** Runs vitest. */
export const vitestRunner: RunnerKind = {
  program: "vitest",
  isTest: (file) => SCRIPT_TEST.test(file),
  isUsed: ({ tree }) => scriptToolOf(tree) === "vitest",
  manifests: ["package.json"],
  create,
};
