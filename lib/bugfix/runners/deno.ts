import { join, relative } from "node:path";
import { PERMISSIONS } from "../../base/locate.ts";
import { escapeRegExp, stripEscapes } from "../../base/text.ts";
import type { SupervisedResult } from "../../pool/supervised.ts";
import { isStepOf, type TestCase } from "../model/test_case.ts";
import { DENO_TEST, filesAt } from "../model/test_files.ts";
import { projectFile } from "../source/source_tree.ts";
import { placesReport, REPORT, type TestInvocation } from "./invocation.ts";
import { byHand, testsFolderOrRoot } from "./junit.ts";
import type { JunitCase } from "./junit_xml.ts";
import { scriptToolOf } from "./package_json.ts";
import type { ProjectFiles, RunnerKind, TestTool } from "./runner.ts";

function fromDeno(reported: readonly JunitCase[], repoRoot: string): TestCase[] {
  const cases = reported.map((test) => {
    // The classname is where Deno.test was called, which can be a helper; the suite is the module that was run.
    const module = test.suites.at(-1) ?? test.classname;
    const file = projectFile(module, repoRoot) ?? projectFile(test.classname, repoRoot) ?? module;
    const line = projectFile(test.classname, repoRoot) === file ? test.line : undefined;
    return {
      ...test,
      file,
      line,
      selector: test.name.split(" > ")[0],
      message: test.message.replace(/^Uncaught /, ""),
    };
  });
  const failed = cases.filter(({ status }) => status === "failed");
  return cases.map((test) => ({
    ...test,
    failsThroughStep: /^\d+ test steps? failed/.test(test.message) && failed.some((step) => isStepOf(step, test)),
  }));
}

/** A failure for a module that did not load. Its exit code showed that; the output only supplies the message. */
function unloadable(file: string, { stdout, stderr }: SupervisedResult): TestCase {
  const output = stripEscapes(`${stdout}\n${stderr}`).replace(/\nStack backtrace:[^]*/, "").trim();
  const message = output.match(/^(?:error: (?:\(in promise\) )?|(?=TS\d+ ))(.+)/m)?.[1] ?? "the module does not load";
  return { name: file, file, status: "failed", message, traceback: output, isWholeFile: true };
}

function select(tests: readonly TestCase[]): string[] {
  const files = [...new Set(tests.map(({ file }) => `./${file}`))];
  if (tests.some(({ selector }) => !selector)) return files;

  // A step cannot run without its test, whose own name may hold " > " too.
  const names = new Set(tests.flatMap(({ name, selector }) => [selector!, name]));
  return [`--filter=/^(?:${[...names].map(escapeRegExp).join("|")})$/`, ...files];
}

function create(testCmd: readonly string[], { tree: { root } }: ProjectFiles): TestTool {
  const deno = Deno.build.standalone ? "deno" : Deno.execPath();
  const command = testCmd.length > 0 ? testCmd : [deno, "test", "--no-prompt", ...PERMISSIONS];
  const commandFor = (
    ...rest: string[]
  ): string[] => [...command, "--permit-no-files", `--junit-path=${REPORT}`, ...rest];
  const isVerbatim = placesReport(command);

  const run = async (
    invocation: TestInvocation,
    selection: string[],
    paths: readonly string[],
  ): Promise<TestCase[]> => {
    const whole = await invocation.report(isVerbatim ? command : commandFor(...selection));
    const cases = fromDeno(whole.cases ?? [], root);
    if (whole.code === 0) return cases;

    // A module that throws as it loads is left out of the report, and a bad import leaves no report at all.
    const absent = paths.flatMap(filesAt).map((path) => relative(root, path))
      .filter((file) => !isVerbatim && DENO_TEST.test(file) && !cases.some((test) => test.file === file));

    for (const file of absent) {
      const alone = selection.join() === `./${file}` ? whole : await invocation.report(commandFor(`./${file}`));
      cases.push(...fromDeno(alone.cases ?? [], root).filter((test) => test.file === file));
      if (alone.code !== 0 && !alone.cases?.some(({ status }) => status === "failed")) {
        cases.push(unloadable(file, alone));
      }
    }

    return invocation.accept(whole, whole.cases || cases.length > 0 ? cases : undefined);
  };

  const runOnly = (invocation: TestInvocation, tests: readonly TestCase[]): Promise<TestCase[]> =>
    run(invocation, select(tests), [...new Set(tests.map(({ file }) => join(root, file)))]);

  return {
    run: (invocation) => run(invocation, invocation.relativePath ? [invocation.path] : [], [invocation.path]),
    runOnly: isVerbatim ? undefined : runOnly,
    rerunCommand: (test) => isVerbatim ? byHand(command, test.file) : [...command, ...select([test])],
  };
}

function isUsed({ tree }: ProjectFiles): boolean {
  return !scriptToolOf(tree) &&
    Boolean(tree.find("deno.json") || tree.find("deno.jsonc") || !tree.find("package.json"));
}

/** Runs `deno test`. A test command that places `{{report}}` itself is run as it stands. */
export const denoRunner: RunnerKind = {
  program: "deno",
  isTest: (file) => DENO_TEST.test(file),
  isUsed,
  manifests: ["deno.json", "deno.jsonc"],
  readsJunit: true,
  defaultPath: testsFolderOrRoot,
  create,
};
