import assert from "node:assert/strict";
import { assertExit, assertHas } from "../support/assertions.ts";
import { start, type TempProject } from "../support/project.ts";
import { assertClean, calls, commits, loop, repo, works } from "./support.ts";

const HAS_PYTEST = "import pytest, sys; print(sys.executable)";

async function findPython(): Promise<string | undefined> {
  for (const python of ["python3", "/usr/bin/python3"]) {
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
  return loop(project, args, { env: { PATH: `${project.path("../bin")}:${Deno.env.get("PATH")}` } });
}

Deno.test("pytest: of three bugs two are committed, and the third attempt is saved", { ignore }, async () => {
  using project = await repo(
    {
      "conftest.py": "",
      "add.py": "def add(a, b):\n    return a - b\n",
      "div.py": "def div(a, b):\n    return a / 0\n",
      "neg.py": "def neg(a):\n    return +a\n",
      "tests/test_calc.py": "from add import add\nfrom div import div\nfrom neg import neg\n" +
        "def test_add(): assert add(1, 2) == 3\ndef test_neg(): assert neg(1) == -1\n" +
        "def test_div(): assert div(4, 2) == 2\ndef test_fine(): open('litter.txt', 'w').close()\n",
    },
    // Each edit keeps the file's size and time, which is all that Python's bytecode cache looks at.
    `edit() { sed "$1" $2 > ../new; touch -r $2 ../new; mv ../new $2; }
    case $name in
      test_add) edit 's/a - b/a + b/' add.py; mkdir -p __pycache__; echo x > __pycache__/add.pyc ;;
      test_div) edit 's,/ 0,/ b,' div.py; : > litter.txt ;;
      *) echo '# no idea' >> neg.py ;;
    esac`,
    "",
  );
  const result = await pytestLoop(project);
  assertExit(result, 1, "running pytest");
  assert.deepEqual(result.totals, [3, 2, 1, 0], result.output);
  assert.deepEqual(await commits(project), [["add.py"], ["div.py"]]);
  await assertClean(project);
  assert.deepEqual(calls(project), ["test_add", "test_neg", "test_div"]);
  await project.git("apply", result.bug("test_neg").fix_result.patch!);
  assertHas(project.read("neg.py"), "# no idea");
  const { file_path, line_number, test_file } = result.bug("test_div");
  assert.deepEqual([file_path, line_number, test_file], ["div.py", 2, "tests/test_calc.py"]);
  assert.deepEqual([result.bug("test_add").file_path, result.bug("test_add").line_number], ["add.py", 1]);
});

Deno.test("pytest: a collection error is a bug, and so is each failure, once", { ignore }, async () => {
  using project = await repo(
    {
      "conftest.py": "",
      "pytest.ini": "[pytest]\naddopts = -x\n",
      "broken.py": "import no_such_module\n",
      "tests/test_import.py": "import broken\ndef test_loads(): pass\n",
      "tests/test_odd.py": `import pytest
@pytest.fixture
def bad_teardown():
    yield
    raise OSError("teardown")
def test_twice(bad_teardown): assert False
class TestGroup:
    @pytest.mark.parametrize("x", ["a::b c"])
    def test_id(self, x): assert not x
`,
    },
    `case $name in tests/*) : > broken.py ;; esac`,
    "",
  );
  const result = await pytestLoop(project, ["--max-iterations", "1"]);
  assert.deepEqual(calls(project), ["tests/test_import.py", "test_twice", "TestGroup::test_id[a::b c]"], result.output);
  assert.deepEqual(result.totals, [3, 1, 2, 0]);
  const { file_path, error_message } = result.bug("tests/test_import.py");
  assert.deepEqual([file_path, error_message], ["broken.py", "ModuleNotFoundError: No module named 'no_such_module'"]);
});

Deno.test("pytest: a file with no tests is an error", { ignore }, async () => {
  using project = await repo({ "tests/test_empty.py": "" }, "", "");
  const result = await pytestLoop(project);
  assertExit(result, 1, "no tests were found");
  assert.equal(result.error_type, "TestExecutionError");
});
