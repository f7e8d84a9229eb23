import assert from "node:assert/strict";
import { assertExit, assertHas } from "../support/assertions.ts";
import { start, type TempProject } from "../support/project.ts";
import { assertClean, calls, commits, loop, repo, works } from "./support.ts";

/** It only looks for pytest, since importing that takes ten times as long. */
const HAS_PYTEST = `import importlib.util, sys; assert importlib.util.find_spec("pytest"); print(sys.executable)`;

/** The system's own comes first, since it starts quicker than a version manager's. */
async function findPython(): Promise<string | undefined> {
  for (const python of ["/usr/bin/python3", "python3"]) {
    if (await works(python, "-c", "")) {
      const { code, stdout } = await start([python, "-c", HAS_PYTEST], "/").finished;
      if (code === 0) return stdout.trim();
    }
  }
}

const python = await findPython();
const ignore = !python;

/**
 * The loop gives Python an empty bytecode cache, so pytest itself would be compiled anew, which takes seconds.
 * This loads pytest from its installed bytecode, and leaves the loop's cache in force for the project's files.
 */
const QUICK_PYTEST = `import sys
prefix, sys.pycache_prefix = sys.pycache_prefix, None
import pytest, pdb, unittest
for name in sys.modules["_pytest.config"].default_plugins: __import__("_pytest." + name)
sys.pycache_prefix = prefix
sys.exit(pytest.console_main())`;

/** Runs the loop, which finds that quick pytest through the python3 on its PATH. */
function pytestLoop(project: TempProject, args: string[] = []) {
  project.write({
    "../bin/python3": `#!/bin/sh
[ "$1 $2" = "-m pytest" ] || exec '${python}' "$@"
shift 2
exec '${python}' -c '${QUICK_PYTEST}' "$@"
`,
  });
  return loop(project, args, {
    env: { PATH: `${project.path("../bin")}:${Deno.env.get("PATH")}`, PYTHONPATH: project.path("../other") },
  });
}

Deno.test(
  "pytest: each failure is a bug, once, with its source; and a helper is no place for a fix",
  { ignore },
  async () => {
    using project = await repo(
      {
        "pytest.ini": "[pytest]\naddopts = -x --color=yes\n",
        "add.py": "def add(a, b):\n    return a - b\n",
        "div.py": "def div(a, b):\n    return a / 0\n",
        "broken.py": "import no_such_module\n",
        "testing/helpers.py": "def same(a, b):\n    assert a == b\n",
        "src/installed.py": "",
        "../other/installed.py": "",
        "tests/test_import.py": "import broken\ndef test_loads(): pass\n",
        "tests/test_calc.py": `import pytest, installed
from add import add
from div import div
from testing.helpers import same
@pytest.fixture
def bad_teardown():
    yield
    raise OSError("teardown")
class TestGroup:
    @pytest.mark.parametrize("x", ["a::b c"])
    def test_id(self, x): assert add(1, 2) == 3
def test_helped(): same(div(4, 2), 2)
def test_twice(bad_teardown): assert False
def test_fine(): open("litter.txt", "w").close()
`,
      },
      // The edit keeps the file's size and time, which is all that Python's bytecode cache looks at.
      `case $name in
      TestGroup*)
        sed 's/a - b/a + b/' add.py > ../new; touch -r add.py ../new; mv ../new add.py
        mkdir -p __pycache__; echo x > __pycache__/add.pyc; : > litter.txt ;;
      test_helped) echo 'def same(a, b): pass' > testing/helpers.py ;;
    esac`,
      "",
    );

    const result = await pytestLoop(project, ["--max-iterations", "1"]);
    assertExit(result, 1, "running pytest", `import installed from ${project.path("../other/installed.py")}`);
    const names = ["tests/test_import.py", "TestGroup::test_id[a::b c]", "test_helped", "test_twice"];
    assert.deepEqual([calls(project), result.totals], [names, [4, 1, 3, 0]], result.output);
    assert.deepEqual(await commits(project), [["add.py"]]);
    await assertClean(project);

    const [unloadable, wrong, helped] = names.map(result.bug);
    const places = [unloadable, wrong, helped].map(({ file_path, line_number }) => `${file_path}:${line_number}`);
    assert.deepEqual(places, ["broken.py:1", "add.py:1", "div.py:2"]);
    assert.equal(unloadable.error_message, "ModuleNotFoundError: No module named 'no_such_module'");
    assert.equal(wrong.rerun_cmd.at(-1), "tests/test_calc.py::TestGroup::test_id[a::b c]");
    assertHas(wrong.error_message, /^assert -1 == 3/);
    assertHas(helped.fix_result.error!, "protected files: testing/helpers.py");

    await project.git("apply", helped.fix_result.patch!);
    assertHas(project.read("testing/helpers.py"), "pass");
  },
);

Deno.test("pytest: a file with no tests is an error", { ignore }, async () => {
  using project = await repo({ "tests/test_empty.py": "" }, "", "");
  const result = await pytestLoop(project);
  assertExit(result, 1, "no tests were found");
  assert.equal(result.error_type, "TestExecutionError");
});
