import { join } from "node:path";
import { isFile, isWithin } from "../../base/files.ts";
import { askGit, envWithoutGit } from "../../process/git.ts";
import type { TestCase } from "../model/test_case.ts";
import { SourceTree } from "../source/source_tree.ts";
import { parseCargoReport } from "./cargo_report.ts";
import type { TestInvocation } from "./invocation.ts";
import type { ProjectFiles, RunnerKind, TestTool } from "./runner.ts";

/** The backtrace leads to the source. Cargo's headings, which the report is split at, must not be styled or left out. */
const ENV = {
  RUST_BACKTRACE: "1",
  RUST_TEST_NOCAPTURE: "0",
  CARGO_TERM_COLOR: "never",
  CARGO_TERM_QUIET: "false",
  CARGO_TERM_VERBOSE: "false",
};

/** The arguments that run these tests, which are all of one test program. */
function select(tests: readonly TestCase[]): string[] {
  const { unit } = tests[0];
  if (unit === "*") return ["--workspace"];

  const target: string[] = JSON.parse(unit!);
  if (tests.some(({ selector }) => !selector)) return target;
  return [...target, "--", ...target.includes("--doc") ? [] : ["--exact"], ...tests.map(({ selector }) => selector!)];
}

function create(testCmd: readonly string[], { tree: { root } }: ProjectFiles): TestTool {
  const command = testCmd.length > 0 ? testCmd : ["cargo", "test"];
  const split = command.includes("--") ? command.indexOf("--") : command.length;

  // A build folder that git does not ignore would be rolled back, into a patch, after every run.
  const mayBuildInRepo = "CARGO_TARGET_DIR" in envWithoutGit() ||
    askGit(root, ["--no-literal-pathspecs", "check-ignore", "target/"]).ok;

  const run = async (invocation: TestInvocation, selection: readonly string[]): Promise<TestCase[]> => {
    const env = mayBuildInRepo ? ENV : { ...ENV, CARGO_TARGET_DIR: join(invocation.context.tempDir, "target") };
    const forTests = command.slice(selection.includes("--") ? split + 1 : split);
    const argv = [...command.slice(0, split), "--no-fail-fast", "--message-format=json", ...selection, ...forTests];

    const { result, output } = await invocation.capture(argv, env);
    const cases = parseCargoReport(output, new SourceTree(root));
    return invocation.accept(result, cases.length > 0 || result.code === 0 ? cases : undefined);
  };

  return {
    // Cargo takes no paths, so the tests outside this one are run too, and dropped.
    async run(invocation) {
      const { path, relativePath } = invocation;
      const isCrate = relativePath && isFile(join(path, "Cargo.toml"));
      const scope = isCrate ? ["--manifest-path", join(relativePath, "Cargo.toml")] : ["--workspace"];
      const cases = await run(invocation, testCmd.length > 0 ? [] : scope);
      return cases.filter(({ file }) => !file || isWithin(join(root, file), path));
    },

    async runOnly(invocation, tests) {
      const cases: TestCase[] = [];
      for (const group of Map.groupBy(tests, ({ unit }) => unit).values()) {
        cases.push(...await run(invocation, select(group)));
      }
      return cases;
    },

    rerunCommand: (test) => [...command.slice(0, split), ...select([test])],
  };
}

/** Runs `cargo test`. */
export const cargoRunner: RunnerKind = {
  program: "cargo",
  isTest: (file, { tree }) => file.endsWith(".rs") && /#\[(?:\w+::)*test\b|\/\/[/!] ```/.test(tree.text(file)),
  isUsed: ({ tree }) => Boolean(tree.find("Cargo.toml")),
  manifests: ["Cargo.toml"],
  // A Python or JavaScript suite in the same folder is there to test the built program.
  rank: -1,
  create,
};
