import { assertPassed } from "../support/assertions.ts";
import { QUICK } from "../support/cases.ts";
import { suite, TempProject, tsTest } from "../support/project.ts";
import { checkVerdicts, filesOf, sh, type Table } from "../support/tables.ts";

const LOOP = "for i in $(seq 1200); do sleep 0.05; done";
const start = (script: string, more = `ready = "up"`) => sh(script, `background = "server"\n${more}`);
const stop = (more = "") => `[[steps]]\nstop = "server"\n${more}\n`;
const SLEEPER = start("echo up; exec sleep 60");
/** Ends by itself, and is known to be gone before the next step. */
const endsWith = (code: number) =>
  start(`echo $$ > pid; echo up; exit ${code}`) + sh("while kill -0 $(cat pid); do sleep 0.02; done; sleep 0.1");

const TESTS: Table = {
  dies_of_the_signal: [SLEEPER + stop()],
  handles_the_signal: [
    start(`trap 'echo bye >&2; exit 3' INT; echo up; ${LOOP}`) +
    stop(`signal = "SIGINT"\nexpect_rc = 3\nstdout = "up"\nstderr = "bye"`),
  ],
  dying_is_no_exit_code: [SLEEPER + stop("expect_rc = 0"), "assertion", "killed by SIGTERM"],
  fails_on_the_signal: [start(`trap 'exit 3' TERM; echo up; ${LOOP}`) + stop(), "assertion", "exit code 3"],
  ignores_the_signal: [start("trap '' TERM; echo up; exec sleep 60") + stop("timeout_seconds = 0.2"), "timeout"],
  leaves_a_child_behind: [start("sleep 61 & echo up; wait") + stop(), "leak", "sleep 61"],
  ready_on_stderr: [start("echo up >&2; exec sleep 60", `ready.matches = '^up$'`)],
  ready_waits_for_every_sign: [
    start("echo up; sleep 0.2; touch socket; exec sleep 60", `ready = { path = "socket", stdout = "up" }`) +
    `[[steps]]\npath_exists = "socket"`,
  ],
  never_ready: [
    start("exec sleep 60", `ready = "up"\ntimeout_seconds = 0.2`),
    "timeout",
    `"server" was not ready after 0.2s`,
  ],
  never_ready_within_the_test: [`timeout_seconds = 0.5\n${start("exec sleep 60")}`, "timeout", "sleep 60"],
  ends_before_it_is_ready: [start("echo 'port taken' >&2; exit 1"), "assertion", "before it was ready", "port taken"],
  left_running_is_no_leak: [start("sleep 60 & echo up; wait")],
  left_running_after_a_failure: [SLEEPER + sh("exit 1"), "assertion"],
  crash_is_noticed_without_a_stop: [endsWith(4), "assertion", "ended by itself: exit code 4"],
  may_end_by_itself: [endsWith(4) + stop("expect_rc = 4")],
  signal_that_was_never_sent: [endsWith(0) + stop(`signal = "SIGINT"`), "assertion", "before SIGINT could be sent"],
  id_can_be_used_again: [SLEEPER + stop() + SLEEPER + stop(`signal = "SIGKILL"\nexpect_signal = "SIGKILL"`)],
};

Deno.test("background commands", async (t) => {
  using project = new TempProject(suite(QUICK, {
    ...filesOf(TESTS),
    ...tsTest("test_left_running_by_code", `run: () => [{ argv: ["sleep", "60"], background: "server" }]`),
  }));
  const report = await project.report();
  await checkVerdicts(t, report, TESTS);
  assertPassed(report.test("test_left_running_by_code"));
});
