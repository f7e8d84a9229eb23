import { join, resolve } from "node:path";
import { displayPath } from "../../base/files.ts";
import { findProgram, isExecutable } from "../../process/find_program.ts";
import { envWithoutGit } from "../../process/git.ts";
import { idOf, type TestCase } from "../model/test_case.ts";
import { endOfOutput } from "./command_result.ts";
import { REPORT, type TestInvocation } from "./invocation.ts";
import type { JunitCase } from "./junit_xml.ts";
import type { RunnerKind, RunTests } from "./runner.ts";

const HAS_PYTEST = "import importlib.util, sys; sys.exit(not importlib.util.find_spec('pytest'))";
const NO_TESTS = 5;

/** The project's own environment comes first. `python -m` is preferred since it puts the repo root on sys.path. */
async function findPytest(invocation: TestInvocation): Promise<string[]> {
  const { project: { repoRoot }, unguarded } = invocation.context;
  const env = envWithoutGit();
  const onPath = (name: string): string | undefined => findProgram(name, env.PATH ?? "", repoRoot);
  const own = [".venv", "venv"].map((folder) => join(repoRoot, folder, "bin/python"));

  for (const python of [...own, onPath("python3"), onPath("python")]) {
    if (!python || !isExecutable(python)) continue;
    if ((await invocation.execute(unguarded, [python, "-c", HAS_PYTEST], env)).code === 0) {
      return [python, "-m", "pytest"];
    }
  }

  if (onPath("pytest")) return ["pytest"];

  throw invocation.error(
    "pytest is not installed in .venv or venv, nor for python3, nor on PATH",
    `install it, or name it: test_cmd = ["uv", "run", "pytest"]`,
  );
}

function fromPytest(test: JunitCase, repoRoot: string): TestCase {
  const file = test.file && displayPath(resolve(repoRoot, test.file), repoRoot);
  if (test.classname === "") {
    const cause = [...test.traceback.matchAll(/^E {3}(\S.*)/gm)].at(-1)?.[1];
    return { ...test, file, name: file || test.name, message: cause ?? test.message, isWholeFile: true };
  }

  const module = file.replace(/\.py$/, "").replaceAll("/", ".");
  const owner = `${test.classname}.`.startsWith(`${module}.`)
    ? test.classname.slice(module.length + 1)
    : test.classname;
  const name = [owner, test.name].filter(Boolean).join("::");
  return { ...test, file, name, line: test.line === undefined ? undefined : test.line + 1 };
}

/** A test whose teardown fails as well is in the report twice. */
function merged(cases: readonly TestCase[]): TestCase[] {
  return [...Map.groupBy(cases, idOf).values()].map((same) => ({
    ...same.find(({ status }) => status === "failed") ?? same[0],
    traceback: same.map(({ traceback }) => traceback).join("\n\n").trim(),
  }));
}

function create(testPath: string, testCmd: readonly string[]): RunTests {
  let command = testCmd;

  return async (invocation) => {
    const { repoRoot } = invocation.context.project;
    if (command.length === 0) command = await findPytest(invocation);
    const flags = [
      `--junitxml=${REPORT}`,
      `--rootdir=${repoRoot}`,
      ...["-o", "junit_family=xunit1", "-o", `cache_dir=${join(invocation.context.tempDir, "pytest")}`],
      ...["--tb=short", "--continue-on-collection-errors", "--maxfail=0", testPath],
    ];
    const result = await invocation.report(
      command.some((word) => word.includes(REPORT)) ? command : [...command, ...flags],
    );
    if (result.code === NO_TESTS) return [];
    if (result.code! > 1) {
      throw invocation.error(
        `pytest gave up, with exit code ${result.code}${endOfOutput(result)}`,
        "mend that by hand",
      );
    }

    return merged(invocation.accept(result, result.cases).map((test) => fromPytest(test, repoRoot)));
  };
}

/** Runs pytest. A test command that places `{{report}}` itself is run as it stands. */
export const pytestRunner: RunnerKind = {
  program: "pytest",
  create,
};
