import { type Contender, numbered, writeFiles } from "./measure.ts";

/** One suite, with `badguys exec` and without. */
type Pair = [wrapped: Contender, bare: Contender];

function withAndWithout(badguys: readonly string[], bare: Contender): Pair {
  return [{ ...bare, argv: [...badguys, "exec", "--", ...bare.argv] }, bare];
}

/** A usual test of a command-line tool: it starts several programs, and makes and removes some files. */
const TEST = `  cd "$BATS_TEST_TMPDIR"
  git init -q .
  printf 'b\\na\\n' | sort >file
  git add file
  run git ls-files
  [ "$output" = file ]
`;

/** A bats suite of at least five seconds. */
export function wrappedBats(folder: string, badguys: readonly string[]): Pair {
  const tests = numbered(20, (id) => [id, `@test "case ${id}" {\n${TEST}}\n`]).map(([, text]) => text);
  const cwd = writeFiles(folder, numbered(7, (id) => [`test/${id}.bats`, tests.join("")]));

  return withAndWithout(badguys, { argv: ["bats", "test"], cwd, proof: /^ok 140 /m });
}

/** A usual test of a tool that is written in Python: it writes a file, runs the tool on it, and has git look too. */
const PYTEST_FILE = `import subprocess, sys
import pytest

@pytest.mark.parametrize("number", range(20))
def test_formats(tmp_path, number):
    (tmp_path / "in.json").write_text(f'{{"number": {number}}}')
    subprocess.run([sys.executable, "-m", "json.tool", "in.json", "out.json"], cwd=tmp_path, check=True)
    diff = subprocess.run(["git", "diff", "--no-index", "in.json", "out.json"], cwd=tmp_path, capture_output=True)
    assert f'+    "number": {number}' in diff.stdout.decode()
`;

/** The same for pytest, as that interpreter runs it. */
export function wrappedPytest(folder: string, badguys: readonly string[], python: string): Pair {
  const cwd = writeFiles(folder, numbered(7, (id) => [`tests/test_${id}.py`, PYTEST_FILE]));
  return withAndWithout(badguys, { argv: [python, "-m", "pytest", "-q", "tests"], cwd, proof: /^140 passed/m });
}
