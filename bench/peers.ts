// The same work in other harnesses: a file for each test, which runs /bin/false in a folder of its own.
import { join } from "node:path";
import { type Contender, numbered, works, writeFiles } from "./measure.ts";

/** Another harness. */
interface Peer {
  name: string;
  /** How many tests it gets. */
  tests: number;
  /** What to install, for the line that says it was skipped. */
  needs: string;
  /** Writes its suite; undefined if it is not installed. */
  prepare(folder: string, tests: number): Promise<Contender | undefined>;
}

const GO_ENV = { GO111MODULE: "off", GOPATH: "/usr/share/gocode" };
const TESTSCRIPT = "github.com/rogpeppe/go-internal/testscript";
const GO_TEST = `package bench

import (
	"testing"

	"${TESTSCRIPT}"
)

func TestScripts(t *testing.T) { testscript.Run(t, testscript.Params{Dir: "scripts"}) }
`;

/** A Python that has a module. */
export async function pythonWith(module: string): Promise<string | undefined> {
  for (const python of ["/usr/bin/python3", "python3"]) {
    if (await works([python, "-c", `import ${module}`])) return python;
  }
  return undefined;
}

/** The peer to beat comes first. */
export const PEERS: readonly Peer[] = [
  {
    name: "testscript",
    tests: 1000,
    needs: "golang-go golang-github-rogpeppe-go-internal-dev",
    async prepare(folder, tests) {
      if (!await works(["go", "list", TESTSCRIPT], GO_ENV)) return undefined;
      const scripts = numbered(tests, (id) => [`scripts/t${id}.txt`, "! exec /bin/false\n"]);
      const cwd = writeFiles(folder, [["bench_test.go", GO_TEST], ...scripts]);
      return { argv: ["go", "test", "-count=1"], cwd, env: GO_ENV, proof: /^ok/m };
    },
  },
  {
    name: "cram",
    tests: 1000,
    needs: "python3-cram",
    async prepare(folder, tests) {
      const python = await pythonWith("cram");
      const cwd = writeFiles(folder, numbered(tests, (id) => [`t${id}.t`, "  $ /bin/false\n  [1]\n"]));
      return python ? { argv: [python, "-m", "cram", cwd], cwd, proof: new RegExp(`Ran ${tests} tests`) } : undefined;
    },
  },
  {
    name: "pytest",
    tests: 1000,
    needs: "python3-pytest",
    async prepare(folder, tests) {
      const python = await pythonWith("pytest");
      const body = `import subprocess

def test_fails(tmp_path):
    assert subprocess.run(["/bin/false"], cwd=tmp_path, capture_output=True).returncode == 1
`;
      const cwd = writeFiles(join(folder, "tests"), numbered(tests, (id) => [`test_${id}.py`, body]));
      const argv = [python!, "-m", "pytest", "-q", "--basetemp", join(folder, "tmp")];
      return python ? { argv, cwd, proof: new RegExp(`${tests} passed`) } : undefined;
    },
  },
  {
    name: "bats",
    tests: 100,
    needs: "bats",
    async prepare(folder, tests) {
      if (!await works(["bats", "--version"])) return undefined;
      const body = `@test "fails" {\n  cd "$BATS_TEST_TMPDIR"\n  run /bin/false\n  [ "$status" -eq 1 ]\n}\n`;
      const cwd = writeFiles(folder, numbered(tests, (id) => [`t${id}.bats`, body]));
      return { argv: ["bats", "."], cwd, proof: new RegExp(`^ok ${tests} `, "m") };
    },
  },
];
