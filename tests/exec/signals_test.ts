import assert from "node:assert/strict";
import { attempt } from "../../lib/base/files.ts";
import { shellLine } from "../../lib/base/text.ts";
import { isStopped } from "../../lib/exec/posix.ts";
import { findProgram } from "../../lib/process/find_program.ts";
import { LAUNCHER_PRELUDE } from "../../packaging/launcher.ts";
import { DAEMONIZE, HAS_KERNEL_GUARD, Sleeper } from "../guards/support.ts";
import { assertExit, assertHas, eventually } from "../support/assertions.ts";
import { CLI, start } from "../support/project.ts";
import { ExecProject, kindsOf, untilThereIs } from "./support.ts";

const ignore = !HAS_KERNEL_GUARD;

/**
 * Prints each signal that it gets, and each line that it reads, until it reads `bye`.
 * It never waits for long, since Perl puts off a signal that comes just before a wait.
 */
const ECHO = `#!/usr/bin/perl
$| = 1;
$SIG{$_} = sub { print "got $_[0]\\n" } for qw(INT USR1 WINCH);
$SIG{TERM} = sub { exit 5 };
open READY, ">ready";
print -t STDOUT ? "\\e[31mname?\\e[0m\\n" : "";
alarm 200;
while (1) {
  my $input = -t STDIN ? "\\1" : undef;
  next unless select($input, undef, undef, 0.05) > 0;
  sysread STDIN, $_, 100 or exit;
  exit 3 if /bye/;
  print "read $_";
}
`;

Deno.test("whatever is killed, nothing is left running, and a bystander is spared", { ignore }, async () => {
  const bystander = new Sleeper();
  const theirs = start(["sh", "-c", `exec ${bystander.command}`], "/");

  await Promise.all(["the front", "the job", "the keeper", "both"].map(async (victim) => {
    using project = new ExecProject({ daemonize: DAEMONIZE });
    const sleeper = new Sleeper();
    const script =
      `echo $PPID >keeper; trap '' TERM; env -i ./daemonize /bin/sh -c '${sleeper.command}'; ${sleeper.command}`;
    const { pid, finished } = project.start(["exec", "--", "sh", "-c", script], { detached: true });
    await eventually("both are asleep", () => sleeper.pids.length === 2);

    const keeper = Number(project.read("keeper"));
    const targets = { "the front": [pid], "the job": [-pid], "the keeper": [keeper], "both": [keeper, pid] }[victim]!;
    // Stopped first, so that neither has a moment to clean up after the other.
    if (victim === "both") targets.forEach((target) => Deno.kill(target, "SIGSTOP"));
    targets.forEach((target) => Deno.kill(target, "SIGKILL"));
    const ran = await finished;
    // The waiting shell is nobody's child, so nothing tells when it is done.
    if (victim === "both") await eventually("both are gone", () => sleeper.pids.length === 0);
    assert.deepEqual([sleeper.pids, ran.code], [[], 137], victim);
    if (victim === "the keeper") assertHas(ran.stderr, "ended early");
  }));

  assert.equal(bystander.pids.length, 1);
  Deno.kill(theirs.pid, "SIGKILL");
  await theirs.finished;
});

Deno.test("a signal reaches the command once, whether it is sent to badguys or to the job", { ignore }, async () => {
  using project = new ExecProject({ echo: ECHO });
  const { pid, finished } = project.start(["exec", "--", "sh", "-c", "exec ./echo >out"], { detached: true });
  await eventually("it is ready", () => project.has("ready"));

  Deno.kill(-pid, "SIGINT");
  await eventually("it has had that", () => project.read("out").includes("INT"));
  Deno.kill(pid, "SIGUSR1");
  await eventually("it has had that too", () => project.read("out").includes("USR1"));
  Deno.kill(pid, "SIGTERM");

  const ran = await finished;
  assert.deepEqual([ran.code, ran.output, project.read("out")], [5, "", "got INT\ngot USR1\n"]);
});

Deno.test("Ctrl-Z and Ctrl-C work before the command has started", { ignore }, async () => {
  using project = new ExecProject({ claude: "#!/bin/sh\ntouch ran\n" });
  await project.commitAll();
  // The keeper asks git whether that is a mock, and this git keeps it waiting.
  const wait = `trap '' INT; : >asked; exec sleep 100`;
  project.outside.write({ "bin/git": `#!/bin/sh\ncase "$*" in *--show-toplevel) ${wait}; esac\n` });

  // A job of its own, as a shell makes it. In a session of its own it could not be stopped.
  const argv = ["perl", "-e", "setpgrp; exec @ARGV", ...CLI, "exec", "--", "./claude"];
  const { pid, finished } = start(argv, project.root, { env: project.env });
  await eventually("git has been asked", () => project.has("asked"));

  try {
    Deno.kill(-pid, "SIGTSTP");
    await eventually("badguys has stopped", () => isStopped(pid));
  } finally {
    Deno.kill(-pid, "SIGCONT");
    Deno.kill(-pid, "SIGINT");
  }
  const ran = await finished;
  // That git is still asleep.
  attempt(() => Deno.kill(-pid, "SIGKILL"));
  assert.deepEqual([ran.code, ran.output, project.has("ran")], [130, "", false]);
});

Deno.test("through a launcher nohup holds, however slow the start, and leaves no variable", { ignore }, async () => {
  // Perl stands for a Deno that has reset the signal before any of badguys has loaded.
  const forget = shellLine(["perl", "-e", "$SIG{HUP} = 'DEFAULT'; exec @ARGV", ...CLI]);
  using project = new ExecProject({ launcher: `#!/bin/sh\n${LAUNCHER_PRELUDE}exec ${forget} "$@"\n` });
  // Deno puts on its own handlers after a second. The last sleep gives a signal that is wrongly passed on time to come.
  const script = `env | grep -e ^DENO_NO -e ^BADGUYS_IG; sleep 1.5; touch ready
${untilThereIs("sent")}; sleep 0.3; echo lives`;
  const argv = ["env", "-u", "DENO_NO_UPDATE_CHECK", "nohup", "./launcher", "exec", "--", "sh", "-c", script];
  const { pid, finished } = start(argv, project.root, { detached: true });
  await eventually("it is ready", () => project.has("ready"));

  Deno.kill(-pid, "SIGHUP");
  project.write({ sent: "" });
  const ran = await finished;
  assert.deepEqual([ran.code, ran.output], [0, "lives\n"]);
});

Deno.test("`kill 0` is the command's own business, unless the job has others in it", { ignore }, async () => {
  using project = new ExecProject();
  const script = "trap 'echo bye' TERM; kill 0; true";
  const alone = await project.script(script, [], { detached: true });
  assert.deepEqual([alone.code, alone.output, kindsOf(alone)], [0, "bye\n", []]);

  const line = `${shellLine([...CLI, "exec", "--", "sh", "-c", script])}; echo caller lives`;
  const shared = await start(["sh", "-c", line], project.root, { detached: true }).finished;
  assertExit(shared, 0, "breach", "send SIGTERM to process group", "caller lives");
});

const hasTmux = findProgram("tmux", Deno.env.get("PATH") ?? "", "/") !== undefined;

Deno.test("in a terminal, prompts, resizing, Ctrl-C and Ctrl-Z work", { ignore: ignore || !hasTmux }, async () => {
  using project = new ExecProject({ echo: ECHO, badguys_: `#!/bin/sh\nexec ${shellLine(CLI)} "$@"\n` });
  const tmux = async (...args: string[]) =>
    (await start(["tmux", "-f", "/dev/null", "-S", "socket", ...args], project.root).finished).stdout;
  const screen = () => tmux("capture-pane", "-e", "-p");
  const type = async (expected: string, ...keys: string[]) => {
    await tmux("send-keys", ...keys);
    await eventually(`the screen shows ${expected}`, async () => (await screen()).includes(expected));
  };

  await tmux("new-session", "-d", "-x", "100", "-y", "50", "HISTFILE= TMOUT=200 bash --norc");
  try {
    await type("\x1b[31mname?", "./badguys_ exec -- ./echo", "Enter");
    await type("read ann", "ann", "Enter");
    await type("got INT", "C-c");
    await type("Stopped", "C-z");
    await type("stopped with 148", "echo stopped with $?; fg; echo ended with $?", "Enter");
    await type("read bob", "bob", "Enter");
    await tmux("resize-window", "-x", "90");
    await type("got WINCH", "");
    await type("ended with 3", "bye", "Enter");
    assert.equal((await screen()).match(/got INT/g)!.length, 1);

    // A loop goes on after a command that merely exits with 130.
    await type("round 1", 'for n in 1 2; do ./badguys_ exec -- sh -c "echo round $n; exec sleep 100"; done', "Enter");
    await tmux("send-keys", "C-c");
    await type("left with 130", "echo left with $?", "Enter");
    assert.doesNotMatch(await screen(), /round 2/);
  } catch (cause) {
    throw new Error(`the screen shows:\n${await screen()}`, { cause });
  } finally {
    await tmux("kill-server");
  }
});
