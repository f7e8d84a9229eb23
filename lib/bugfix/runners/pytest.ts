import { basename, join, resolve } from "node:path";
import { displayPath } from "../../base/files.ts";
import { findProgram, isExecutable } from "../../process/find_program.ts";
import { envWithoutGit } from "../../process/git.ts";
import { idOf, type TestCase } from "../model/test_case.ts";
import { PYTHON_TEST } from "../model/test_files.ts";
import { endOfOutput } from "./command_result.ts";
import { placesReport, REPORT, type TestInvocation } from "./invocation.ts";
import { byHand, testsFolderOrRoot } from "./junit.ts";
import type { JunitCase } from "./junit_xml.ts";
import { installPlugin, warnOfForeignModules } from "./pytest_plugin.ts";
import type { ProjectFiles, RunnerKind, TestTool } from "./runner.ts";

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
  const selector = `${file}::${owner && `${owner.replaceAll(".", "::")}::`}${test.name}`;
  return { ...test, file, name, selector, line: test.line === undefined ? undefined : test.line + 1 };
}

/** A test whose teardown fails as well is in the report twice. */
function merged(cases: readonly TestCase[]): TestCase[] {
  return [...Map.groupBy(cases, idOf).values()].map((same) => ({
    ...same.find(({ status }) => status === "failed") ?? same[0],
    traceback: same.map(({ traceback }) => traceback).join("\n\n").trim(),
  }));
}

function select(tests: readonly TestCase[]): string[] {
  return tests.map(({ selector, file }) => selector ?? file);
}

function create(testCmd: readonly string[], { tree }: ProjectFiles): TestTool {
  const isVerbatim = placesReport(testCmd);
  let command = testCmd;

  const run = async (invocation: TestInvocation, selection: readonly string[]): Promise<TestCase[]> => {
    const { tempDir } = invocation.context;
    if (command.length === 0) command = await findPytest(invocation);

    // A wrapper such as `env` or `tox` may not pass PYTHONPATH on, and pytest would then miss the plugin.
    const isDirect = /^(?:python[\d.]*|pytest|uv|poetry)$/.test(basename(command[0])) && !command.includes("-I");
    const plugin = isDirect && !isVerbatim ? installPlugin(tempDir, envWithoutGit().PYTHONPATH) : undefined;
    const flags = [
      `--junitxml=${REPORT}`,
      `--rootdir=${tree.root}`,
      ...["-o", "junit_family=xunit1", "-o", `cache_dir=${join(tempDir, "pytest")}`, ...plugin?.flags ?? []],
      ...["--tb=short", "--color=no", "--continue-on-collection-errors", "--maxfail=0", ...selection],
    ];

    const result = await invocation.report(isVerbatim ? command : [...command, ...flags], plugin?.env);
    warnOfForeignModules(invocation, tree);
    if (result.code === NO_TESTS) return [];
    if (result.code! > 1) {
      throw invocation.error(
        `pytest gave up, with exit code ${result.code}${endOfOutput(result)}`,
        "mend that by hand",
      );
    }

    return merged(invocation.accept(result, result.cases).map((test) => fromPytest(test, tree.root)));
  };

  return {
    // Without a path, pytest goes by the project's own `testpaths`.
    run: (invocation) => run(invocation, invocation.relativePath ? [invocation.path] : []),
    runOnly: isVerbatim ? undefined : (invocation, tests) => run(invocation, select(tests)),
    rerunCommand: (test) => isVerbatim ? byHand(command, test.file) : [...command, ...select([test])],
  };
}

/** Runs pytest. A test command that places `{{report}}` itself is run as it stands. */
export const pytestRunner: RunnerKind = {
  program: "pytest",
  isTest: (file) => PYTHON_TEST.test(file),
  isUsed: () => true,
  manifests: ["pyproject.toml", "setup.py", "setup.cfg", "pytest.ini", "tox.ini", "conftest.py"],
  readsJunit: true,
  defaultPath: testsFolderOrRoot,
  create,
};
