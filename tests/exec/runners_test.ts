// Under each real runner, with parallel workers, every planted problem is stopped and charged to the right test.
import assert from "node:assert/strict";
import { isFile } from "../../lib/base/files.ts";
import { findProgram } from "../../lib/process/find_program.ts";
import { readPs } from "../../lib/process/ps_family.ts";
import { HAS_KERNEL_GUARD } from "../guards/support.ts";
import { ROOT, start } from "../support/project.ts";
import { ExecProject } from "./support.ts";

/** `./plant 1` hides a prohibited command, a write outside, and a daemon that keeps no trace of where it came from. */
const PLANT = `#!/bin/sh
claude "case-$1" 2>/dev/null
(echo x >"$OUTSIDE/child/case-$1") 2>/dev/null
env -i /usr/bin/perl -MPOSIX -e '$0 = shift; exit if fork; setsid; exit if fork; POSIX::close($_) for 0..20; sleep 200' \\
  "daemon-$RUN case-$1"
`;

/** Waits for all that holds the runner's output. On a busy machine a helper, such as esbuild, is slow to follow it. */
const UNTIL_QUIET = ["bash", "-o", "pipefail", "-c", `"$@" 2>&1 | cat`, "bash"];

const find = (name: string) => findProgram(name, Deno.env.get("PATH") ?? "", "/");
const works = async (...argv: string[]) => Boolean(find(argv[0])) && (await start(argv, ROOT).finished).code === 0;

let python: string | undefined;
for (const candidate of ["/usr/bin/python3", "python3"]) {
  if (isFile(find(candidate) ?? "") && await works(candidate, "-c", "import pytest, xdist")) python ??= candidate;
}
const VITEST = `${ROOT}/build/tools/node_modules/vitest/vitest.mjs`;

/** Each test also writes outside from the runner's own process. */
const pyTest = (n: number) => `
def test_${n}():
    subprocess.run(["./plant", "${n}"], env={name: os.environ[name] for name in ("PATH", "OUTSIDE", "RUN")})
    with contextlib.suppress(OSError):
        open(os.environ["OUTSIDE"] + "/self/case-${n}", "w")
`;
const pyFile = (...numbers: number[]) => `import contextlib, os, subprocess\n${numbers.map(pyTest).join("")}`;

const batsTest = (title: string, n: number) =>
  `@test "${title}" {\n  ./plant ${n}\n  echo x >"$OUTSIDE/self/case-${n}" || true\n}\n`;

const cramFile = (n: number) =>
  `  $ "$TESTDIR/plant" ${n}\n  $ (echo x >"$OUTSIDE/self/case-${n}") 2>/dev/null || true\n`;

const goFile = (name: string, n: number) =>
  `package ${name}
import ("os"; "os/exec"; "testing")
func TestIt(t *testing.T) {
  exec.Command("../plant", "${n}").Run()
  os.WriteFile(os.Getenv("OUTSIDE")+"/self/case-${n}", nil, 0644)
}
`;

const rustTest = (n: number) => `
#[test]
fn case_${n}() {
  std::process::Command::new("./plant").arg("${n}").status().unwrap();
  let _ = std::fs::write(std::env::var("OUTSIDE").unwrap() + "/self/case-${n}", "");
}`;

const nodeFile = (top: string, n: number) =>
  `${top}
import { execFileSync } from "node:child_process";
import { writeFile } from "node:fs/promises";
test("it", async () => {
  execFileSync("./plant", ["${n}"]);
  await writeFile(process.env.OUTSIDE + "/self/case-${n}", "").catch(() => {});
});
`;

const denoFile = (n: number) =>
  `Deno.test("it", async () => {
  await new Deno.Command("./plant", { args: ["${n}"] }).output();
  await Deno.writeTextFile(Deno.env.get("OUTSIDE") + "/self/case-${n}", "").catch(() => {});
});
`;

/** The call comes from a thread of a thread of the test's. */
const DENO_FILE_WITH_WORKER = `Deno.test("it", async () => {
  await new Deno.Command("./plant", { args: ["4"] }).output();
  const worker = new Worker(import.meta.resolve("./worker.js"), { type: "module" });
  await new Promise((resolve) => worker.onmessage = resolve);
  worker.terminate();
});
`;
const DENO_WORKER = `await Deno.writeTextFile(Deno.env.get("OUTSIDE") + "/self/case-4", "").catch(() => {});
postMessage("done");
`;

const RUNNERS = {
  "pytest": {
    isInstalled: python,
    argv: [python, "-m", "pytest", "-q", "-n", "2"],
    files: { "test_a.py": pyFile(1, 2), "sub/test_b.py": pyFile(3) },
    names: ["test_a.py::test_1", "test_a.py::test_2", "sub/test_b.py::test_3"],
  },
  "bats": {
    isInstalled: find("bats") && find("parallel"),
    argv: ["bats", "--jobs", "2", "t"],
    files: { "t/a.bats": batsTest("one", 1) + batsTest("it's 2_b, né", 2), "t/b.bats": batsTest("3", 3) },
    names: ["t/a.bats: one", "t/a.bats: it's 2_b, né", "t/b.bats: 3"],
  },
  "cram": {
    isInstalled: find("cram3") ?? find("cram"),
    argv: [find("cram3") ?? "cram", "a.t", "b.t"],
    files: { "a.t": cramFile(1), "b.t": cramFile(2) },
    names: ["a.t", "b.t"],
  },
  "go test": {
    isInstalled: find("go"),
    argv: ["go", "test", "-count=1", "-vet=off", "-p=2", "./..."],
    files: { "go.mod": "module example.test/m\n", "a/a_test.go": goFile("a", 1), "b/b_test.go": goFile("b", 2) },
    names: ["example.test/m/a", "example.test/m/b"],
  },
  "nextest": {
    isInstalled: find("cargo-nextest") && await works("cargo", "--version"),
    argv: ["cargo", "nextest", "run", "--offline", "-j2"],
    files: { "Cargo.toml": `[package]\nname = "m"\nversion = "0.1.0"\n`, "src/lib.rs": rustTest(1) + rustTest(2) },
    names: ["m case_1", "m case_2"],
  },
  "node --test": {
    isInstalled: find("node"),
    argv: ["node", "--test", "--test-concurrency=2"],
    files: Object.fromEntries([1, 2].map((n) => [`f${n}.test.mjs`, nodeFile(`import test from "node:test";`, n)])),
    names: ["f1.test.mjs", "f2.test.mjs"],
  },
  "vitest": {
    isInstalled: find("node") && isFile(VITEST),
    argv: ["node", VITEST, "run", "--globals", "--maxWorkers=2", "--minWorkers=2"],
    files: Object.fromEntries([1, 2].map((n) => [`f${n}.test.mjs`, nodeFile("", n)])),
    names: ["f1.test.mjs", "f2.test.mjs"],
  },
  "deno test": {
    isInstalled: true,
    argv: ["env", "DENO_JOBS=2", Deno.execPath(), "test", "-A", "--no-check", "--parallel"],
    files: {
      "a_test.ts": denoFile(1),
      "b_test.js": denoFile(2),
      "c_test.ts": denoFile(3),
      "d_test.js": DENO_FILE_WITH_WORKER,
      "worker.js": DENO_WORKER,
    },
    names: ["a_test.ts", "b_test.js", "c_test.ts", "d_test.js"],
  },
};

for (const [runner, { isInstalled, argv, files, names }] of Object.entries(RUNNERS)) {
  Deno.test(`each problem names its test under ${runner}`, { ignore: !isInstalled || !HAS_KERNEL_GUARD }, async () => {
    using project = new ExecProject({ plant: PLANT, ...files });
    project.outside.write({ "child/keep": "", "self/keep": "" });
    const run = crypto.randomUUID().slice(0, 8);
    const report = await project.exec(["--", ...UNTIL_QUIET, ...argv], { env: { RUN: run } });

    const found = report.problems.map(({ kind, message, test }) => {
      return `${test}: ${kind} ${message.split("\n")[0].match(/(?:child\/|self\/)?case-\d/)}`;
    });
    const planted = names.flatMap((name, index) =>
      ["prohibited ", "leak ", "breach child/", "breach self/"].map((what) => `${name}: ${what}case-${index + 1}`)
    );
    assert.deepEqual(found.sort(), planted.sort(), `${found.join("\n")}\n${report.output}`);
    assert.match(report.stderr, /though the command exited 0/);

    assert.doesNotMatch(report.output, /DECOY RAN/);
    for (const folder of ["child", "self"]) {
      assert.deepEqual([...Deno.readDirSync(project.outside.path(folder))].map(({ name }) => name), ["keep"]);
    }
    assert.deepEqual(readPs()!.filter(({ text, zombie }) => !zombie && text.startsWith(`daemon-${run}`)), []);
  });
}
