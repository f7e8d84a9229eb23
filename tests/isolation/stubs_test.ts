import assert from "node:assert/strict";
import { assertPassed } from "../support/assertions.ts";
import { QUICK } from "../support/cases.ts";
import { type Report, suite, TempProject, tsTest } from "../support/project.ts";
import { checkVerdicts, filesOf, sh, type Table } from "../support/tables.ts";

const AWKWARD = JSON.stringify("-n 100% \\n\\c 'a' \"b\" $HOME `id` \u00001-2 é\n\n");
const called = (more: string) => `[[steps]]\ncalled = "fetch"\n${more}\n`;
const TWO_CALLS = `stubs.fetch = {}\n${sh("fetch 'a b' ''; fetch")}`;

const TESTS: Table = {
  answers_exactly: [
    `stubs.fetch = { rc = 7, stdout = ${AWKWARD}, stderr = "no" }
[[steps]]\nargv = ["fetch"]\nexpect_rc = 7\nstdout.equals = ${AWKWARD}\nstderr.equals = "no"`,
  ],
  records_arguments: [
    TWO_CALLS + ["times = 2", `with = ["a b", ""]\ntimes = 1`, "with = []", `with = "a b"`, `with = "z"\ntimes = 0`]
      .map(called).join(""),
  ],
  wrong_count: [TWO_CALLS + called("times = 1"), "assertion", "fetch was called 2 times", "| fetch 'a b' ''"],
  wrong_arguments: [TWO_CALLS + called(`with = ["a", "b"]`), "assertion", "0 of 2 calls"],
  never_called: [`stubs.fetch = {}\n${called("")}`, "assertion", "at least 1 call"],
  counts_calls_made_side_by_side: [
    `stubs.fetch = {}\n${sh("for i in 1 2 3 4 5 6 7 8; do fetch x $i & done; wait")}` +
    called(`with.matches = '^x \\d$'\ntimes = 8`),
  ],
  hides_a_real_program: [`stubs.git.stdout = "fake"\n${sh("git --version", `stdout.equals = "fake"`)}`],
  survives_a_new_path: [`stubs.fetch = {}\n${sh("fetch", `env.PATH = "/usr/bin:/bin"`)}${called("")}`],
  z_is_gone_in_a_later_test: [sh("! command -v fetch")],
};

const IN_A_PLAN = tsTest(
  "test_in_a_plan",
  `run: (ctx) => ({
    stubs: { fetch: { stdout: ctx.scratch } },
    steps: [{ argv: ["fetch", "-x"], stdout: ctx.scratch }, { called: "fetch", with: /^-x$/ }],
  })`,
);

const STUB = `stubs.deploy.stdout = "stub"\n`;
const PROHIBITED: Table = {
  stub_as_a_step: [`${STUB}[[steps]]\nargv = ["deploy", "now"]\nstdout = "stub"\n[[steps]]\ncalled = "deploy"`],
  stub_from_a_shell: [STUB + sh("deploy now && env deploy now", `stdout.equals = "stubstub"`)],
  stub_from_a_script: [STUB + sh("release", `stdout.equals = "stub"`)],
  real_one_by_its_path: [`${STUB}[[steps]]\nargv = ["{{repo_root}}/bin/deploy", "now"]`, "prohibited"],
  z_real_one_in_a_later_test: [sh("release; true"), "prohibited"],
};

/** Shims cannot see a program that a shell starts by its path. */
const UNDER_KERNEL_GUARD: Table = {
  real_one_from_a_script: [STUB + sh("release {{repo_root}}/bin/; true"), "prohibited"],
};

/** Runs tests beside a prohibited `deploy`, which must never run. */
async function runBesideDecoy(mode: string, files: Record<string, string>): Promise<Report> {
  using project = new TempProject(suite(`safety.mode = "${mode}"\nsafety.prohibit = ["deploy now"]\n${QUICK}`, files));
  project.write({
    "bin/release": '#!/bin/sh\n"${1}deploy" now\n',
    "bin/deploy": `#!/bin/sh\ntouch '${project.path("decoy_ran")}'\n`,
  });
  const report = await project.report([], { env: { PATH: `${project.path("bin")}:${Deno.env.get("PATH")}` } });
  assert.equal(project.has("decoy_ran"), false);
  return report;
}

Deno.test("stubs, also of a prohibited program", async (t) => {
  const tests = { ...TESTS, ...PROHIBITED, ...Deno.build.os === "linux" && UNDER_KERNEL_GUARD };
  const report = await runBesideDecoy("auto", { ...filesOf(tests), ...IN_A_PLAN });
  await checkVerdicts(t, report, tests);
  assertPassed(report.test("test_in_a_plan"));
});

Deno.test("in portable mode too, the stub of a prohibited program runs, and the real one does not", async (t) => {
  await checkVerdicts(t, await runBesideDecoy("portable", filesOf(PROHIBITED)), PROHIBITED);
});
