import { relative } from "node:path";
import { PERMISSIONS } from "../../base/locate.ts";
import { stripEscapes } from "../../base/text.ts";
import { projectFile } from "../model/bug.ts";
import { isStepOf, type TestCase } from "../model/test_case.ts";
import { DENO_TEST, filesAt } from "../model/test_files.ts";
import { type JunitResult, REPORT } from "./invocation.ts";
import type { JunitCase } from "./junit_xml.ts";
import type { RunnerKind, RunTests } from "./runner.ts";

function fromDeno(reported: readonly JunitCase[], repoRoot: string): TestCase[] {
  const cases = reported.map((test) => {
    // The classname is where Deno.test was called, which can be a helper; the suite is the module that was run.
    const module = test.suites.at(-1) ?? test.classname;
    const file = projectFile(module, repoRoot) ?? projectFile(test.classname, repoRoot) ?? module;
    const line = projectFile(test.classname, repoRoot) === file ? test.line : undefined;
    return { ...test, file, line, message: test.message.replace(/^Uncaught /, "") };
  });
  const failed = cases.filter(({ status }) => status === "failed");
  return cases.map((test) => ({
    ...test,
    failsThroughStep: /^\d+ test steps? failed/.test(test.message) && failed.some((step) => isStepOf(step, test)),
  }));
}

/** A failure for a module that did not load. Its exit code showed that; the output only supplies the message. */
function unloadable(file: string, { stdout, stderr }: JunitResult): TestCase {
  const output = stripEscapes(`${stdout}\n${stderr}`).replace(/\nStack backtrace:[^]*/, "").trim();
  const message = output.match(/^(?:error: (?:\(in promise\) )?|(?=TS\d+ ))(.+)/m)?.[1] ?? "the module does not load";
  return { name: file, file, status: "failed", message, traceback: output, isWholeFile: true };
}

function create(testPath: string, testCmd: readonly string[]): RunTests {
  const deno = Deno.build.standalone ? "deno" : Deno.execPath();
  const command = testCmd.length > 0 ? testCmd : [deno, "test", "--no-prompt", ...PERMISSIONS];
  const commandFor = (path: string): string[] => [...command, "--permit-no-files", `--junit-path=${REPORT}`, path];

  return async (invocation) => {
    const { repoRoot } = invocation.context.project;
    const isVerbatim = command.some((word) => word.includes(REPORT));
    const whole = await invocation.report(isVerbatim ? command : commandFor(testPath));
    const cases = fromDeno(whole.cases ?? [], repoRoot);
    if (whole.code === 0) return cases;

    // A module that throws as it loads is left out of the report, and a bad import leaves no report at all.
    const absent = filesAt(testPath).map((path) => relative(repoRoot, path))
      .filter((file) => !isVerbatim && DENO_TEST.test(file) && !cases.some((test) => test.file === file));
    for (const file of absent) {
      const alone = await invocation.report(commandFor(`./${file}`));
      cases.push(...fromDeno(alone.cases ?? [], repoRoot).filter((test) => test.file === file));
      if (alone.code !== 0 && !alone.cases?.some(({ status }) => status === "failed")) {
        cases.push(unloadable(file, alone));
      }
    }

    return invocation.accept(whole, whole.cases || cases.length > 0 ? cases : undefined);
  };
}

/** Runs `deno test`. A test command that places `{{report}}` itself is run as it stands. */
export const denoRunner: RunnerKind = {
  program: "deno",
  create,
};
