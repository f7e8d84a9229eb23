import assert from "node:assert/strict";
import { assertExit, assertFailed, assertPassed } from "../support/assertions.ts";
import { QUICK } from "../support/cases.ts";
import { suite, TempProject } from "../support/project.ts";
import { namesIn, sh } from "../support/tables.ts";

/** Goes on only once `size` tests have reached this step, so it shows that they run side by side. */
const meet = (size: number) =>
  sh(
    `cd {{repo_root}}/met; touch $$; until [ $(ls | wc -l) -ge ${size} ]; do sleep 0.02; done`,
    "timeout_seconds = 60",
  );

Deno.test("a leak or a violation is charged to its test, not to those beside it", async () => {
  using project = new TempProject({
    "met/.keep": "",
    "bin/release": "#!/bin/sh\ndeploy\n",
    "bin/deploy": `#!/bin/sh\ntouch "$0.ran"\n`,
    ...suite(`safety.prohibit = ["deploy"]\n${QUICK}`, {
      "test_innocent.toml": meet(3) + sh("until [ -e {{repo_root}}/a -a -e {{repo_root}}/b ]; do sleep 0.02; done"),
      "test_leaks.toml": meet(3) + sh("env -i sleep 62 >/dev/null 2>&1 & touch {{repo_root}}/a"),
      "test_violates.toml": meet(3) + sh("release; touch {{repo_root}}/b"),
    }),
  });
  const env = { PATH: `${project.path("bin")}:${Deno.env.get("PATH")}` };
  const report = await project.report(["--jobs", "3"], { env });
  assertPassed(report.test("test_innocent"));
  assertFailed(report.test("test_leaks"), "leak", "sleep 62");
  assertFailed(report.test("test_violates"), "prohibited");
  assert.equal(project.has("bin/deploy.ran"), false);
});

Deno.test("the output of tests that run side by side never interleaves", async () => {
  const words = ["alpha", "beta", "gamma"];
  const talk = (word: string) => meet(3) + sh(`for i in 1 2 3 4 5; do echo ${word}; sleep 0.01; done; exit 1`);
  using project = new TempProject({
    "met/.keep": "",
    ...suite(
      QUICK.replace("jobs = 1", "jobs = 3"),
      Object.fromEntries(words.map((word) => [`test_${word}.toml`, talk(word)])),
    ),
  });
  const ran = await project.run(["-d"]);
  assertExit(ran, 1, "0 passed, 3 failed");
  const blocks = ran.stdout.split(/^--- FAIL: /m).slice(1);
  assert.deepEqual(blocks.map((block) => words.filter((word) => block.includes(word)).join()).sort(), words);
  for (const word of words) {
    const log = project.read(`.badguys/logs/test_${word}.log`);
    assert.deepEqual(words.filter((other) => log.includes(other)), [word]);
  }
});

Deno.test("the guard (which is first), exclusive, commit and repo tests run alone, and --jobs is a ceiling", async () => {
  const heads = { d: "exclusive = true", g: "makes_commit = true", j: `workdir = "repo"`, z: "is_guard = true" };
  const trace = (name: string) =>
    sh(`echo +${name} >> {{repo_root}}/trace; sleep 0.1; echo -${name} >> {{repo_root}}/trace`);
  const tests = [..."abcdefghijklz"].map((
    name,
  ) => [`test_${name}.toml`, `${heads[name as "d"] ?? ""}\n${trace(name)}`]);
  using project = new TempProject(suite(QUICK, Object.fromEntries(tests)));
  assertExit(await project.run(["-j", "2"]), 0, /^--- PASS: test_z/, "13 passed");
  assert.match(project.read("trace"), /^\+z\n-z\n/);
  const running = new Set<string>();
  for (const [sign, name] of project.read("trace").trim().split("\n")) {
    if (sign === "+") running.add(name);
    else running.delete(name);
    assert.ok(running.size <= ([...running].some((one) => one in heads) ? 1 : 2), [...running].join());
  }
});

Deno.test("--fail-fast starts nothing after a failure, and says what was left", async () => {
  using project = new TempProject(suite(QUICK, {
    "test_a.toml": "skip = true\nsteps = []",
    "test_b.toml": sh("exit 1"),
    "test_c.toml": sh("touch {{repo_root}}/ran"),
  }));
  const report = await project.report(["--fail-fast", "-j", "1"]);
  assertExit(report, 1, "1 test did not run");
  assert.deepEqual(namesIn(report), ["test_a", "test_b"]);
  assert.equal(project.has("ran"), false);
});

Deno.test("--keep-scratch keeps a test's files and says where; otherwise none are left", async () => {
  using project = new TempProject({ "tmp/.keep": "", ...suite(QUICK, { "test_a.toml": sh("echo hi > out") }) });
  const env = { TMPDIR: project.path("tmp") };
  assertExit(await project.run([], { env }), 0);
  assert.deepEqual([...Deno.readDirSync(env.TMPDIR)].map(({ name }) => name), [".keep"]);
  const kept = (await project.run(["--keep-scratch"], { env })).stdout.match(/note: kept (.*)/)![1];
  assert.equal(Deno.readTextFileSync(`${kept}/out`), "hi\n");
});
