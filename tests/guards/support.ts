// What the guard tests share. Every prohibited name here is made up, so a broken guard can start only a decoy.
import { dirname, join } from "node:path";
import { PERMISSIONS } from "../../lib/base/locate.ts";
import { findProgram } from "../../lib/process/find_program.ts";
import { commandOf, hasProcfs, listNumbers } from "../../lib/process/linux/procfs.ts";
import { readPs } from "../../lib/process/ps_family.ts";
import { ROOT, start, type TempProject } from "../support/project.ts";

export type Mode = "kernel" | "portable";

/** Put before a command, this runs it below a seccomp listener. */
export const UNDER_LISTENER = [
  Deno.execPath(),
  "run",
  "-q",
  ...PERMISSIONS,
  join(ROOT, "tests/guards/under_listener.ts"),
];

export const IS_LINUX = Deno.build.os === "linux";
export const HAS_KERNEL_GUARD = (await start([...UNDER_LISTENER, "true"], ROOT).finished).code === 0;
export const HAS_PS = readPs() !== undefined;

const node = findProgram("node", Deno.env.get("PATH") ?? "", "/");
const SYSTEM_PATH = ["/usr/bin", "/bin", ...node ? [dirname(node)] : []].join(":");

/** Whether the tests' PATH has all these programs. */
export function hasPrograms(...names: string[]): boolean {
  return names.every((name) => findProgram(name, SYSTEM_PATH, "/") !== undefined);
}

/** A short PATH on which the project's own `bin` shadows everything. */
export function pathOf(project: TempProject): { PATH: string } {
  return { PATH: `${project.path("bin")}:${SYSTEM_PATH}` };
}

/** Declares a test once for each mode. */
export function testInBothModes(
  name: string,
  fn: (mode: Mode, t: Deno.TestContext) => Promise<void>,
  cannotRun = false,
): void {
  for (const mode of ["kernel", "portable"] as const) {
    const ignore = cannotRun || !HAS_PS || (mode === "kernel" && !HAS_KERNEL_GUARD);
    Deno.test(`${name} (${mode})`, { ignore }, (t) => fn(mode, t));
  }
}

/** A config with one lane and short grace periods. `safety` and `suite` are more lines for those tables. */
export function configFor(mode: Mode | "auto", safety = "", suite = "kill_grace_seconds = 0.3"): string {
  const grace = safety.includes("leak_grace") ? "" : "leak_grace_seconds = 0.2";
  return `[suite]\nworkdir = "scratch"\njobs = 1\n${suite}\n[safety]\nmode = "${mode}"\n${grace}\n${safety}\n`;
}

/** A TOML test of one command. `step` and `top` are more lines for the step and the test. */
export function commandTest(argv: readonly string[], step = "", top = ""): string {
  return `${top}\n[[steps]]\nargv = ${JSON.stringify(argv)}\n${step}\n`;
}

/** The same for a line of shell. */
export function shellTest(line: string, step = "", top = ""): string {
  return commandTest(["sh", "-c", line], step, top);
}

/** A bounded sleep whose command line no other process has. */
export class Sleeper {
  readonly command = `sleep 100.${crypto.getRandomValues(new Uint32Array(1))[0]}`;
  /** Shell that waits until one has got past its exec, so that a report can name it. */
  readonly untilAsleep = `until ps -A -o args= | grep -qx '${this.command}'; do sleep 0.02; done`;

  /** Those that are asleep now. Tests poll this, so it starts no `ps` where it need not. */
  get pids(): number[] {
    if (hasProcfs()) return listNumbers("/proc").filter((pid) => commandOf(pid).join(" ") === this.command);
    return readPs()!.filter(({ text, zombie }) => !zombie && text === this.command).map(({ pid }) => pid);
  }
}

/** Perl is on more machines than setsid(1). This runs its arguments as a daemon: a new session and a double fork. */
export const DAEMONIZE = `#!/usr/bin/perl
use POSIX;
exit if fork;
setsid;
exit if fork;
open STDOUT, ">/dev/null";
open STDERR, ">/dev/null";
exec @ARGV;
`;

/**
 * A stand-in for `gt`. The live polecats of a rig are the lines of `$HOME/RIG`, so it sees none under a private HOME.
 * It notes each `rig stop` in `$HOME/RIG.stopped`.
 */
export const FAKE_GT = `#!/bin/sh
case "$1 $2 $3" in
"polecat list broken") echo "warning: cannot list polecats" >&2; echo "[]" ;;
"polecat list "*)
  printf '[{"name":"idle","session_running":false}'
  for name in $(cat "$HOME/$3" 2>/dev/null); do printf ',{"name":"%s","session_running":true}' "$name"; done
  echo "]" ;;
"witness status "*|"refinery status "*) [ -e "$HOME/$3.$1" ] && echo '{"running":true}' || echo '{"running":false}' ;;
"rig stop "*) [ ! -e "$HOME/$3.work" ] || [ "$4" = --nuclear ] || exit 1; : >"$HOME/$3.stopped"; rm -f "$HOME/$3" "$HOME/$3.witness" ;;
*) exit 64 ;;
esac
`;

/** Deno's cache, for a run under another HOME. */
export async function denoDir(): Promise<string> {
  return JSON.parse((await start([Deno.execPath(), "info", "--json"], ROOT).finished).stdout).denoDir;
}
