import { shellWord } from "../../base/text.ts";
import type { SafetyConfig } from "../../config/types.ts";
import { unexpectedProcesses } from "../../isolation/leaks.ts";
import { leakProblem } from "../../model/problems.ts";
import { type Family, pidsOf, signal } from "../../process/family.ts";
import { innerCommand } from "../../safety/indirection.ts";
import { meaningsOf, programName } from "../../safety/rules.ts";
import { describeProcess } from "../../safety/violations.ts";
import type { NamedProblem } from "../protocol.ts";

/** How long SIGKILL gets to work. Only a process stuck in the kernel, or another user's, outlasts it. */
const KILL_WAIT_SECONDS = 2;
const MOST_LISTED = 20;

/** Waits for a condition, and tells whether it came. Held calls are answered meanwhile, so processes can clean up. */
type Wait = (seconds: number, isDone: () => boolean) => boolean;

/** A process that outlived the command. */
export interface Leak {
  pid: number;
  parent?: number;
  argv: string[];
  test?: string;
}

/** SIGTERM, the grace period, then SIGKILL until nothing is left. Returns what survived even that. */
export function endFamily(family: Family, graceSeconds: number, wait: Wait): number[] {
  const signalAll = (name: Deno.Signal): number => pidsOf(family).filter((pid) => signal(pid, name)).length;
  const isEmpty = (): boolean => pidsOf(family).length === 0;

  signalAll("SIGTERM");
  // A stopped process cannot act on SIGTERM.
  signalAll("SIGCONT");
  if (!wait(graceSeconds, isEmpty)) wait(KILL_WAIT_SECONDS, () => signalAll("SIGKILL") === 0);
  return pidsOf(family);
}

/** What still runs after the grace period, expected daemons aside. */
export function awaitLeaks(family: Family, safety: SafetyConfig, wait: Wait): number[] {
  const rules = safety.expectedDaemons.flatMap(meaningsOf);
  let leaked: number[] = [];
  wait(safety.leakGraceSeconds, () => (leaked = unexpectedProcesses(family, rules)).length === 0);
  return leaked;
}

/** A rule that fits a process: its script if it is an interpreter, or the first word of the title that it has set. */
function daemonName(argv: readonly string[]): string {
  const program = programName(argv.length === 1 ? argv[0].split(/:? /)[0] : argv[0]);
  const inner = innerCommand(program, argv.slice(1));
  return inner && inner.kind !== "command" ? daemonName(inner.argv) : program;
}

/** One problem for each test that left something running. */
export function leakProblems(leaks: readonly Leak[], survivors: readonly number[]): NamedProblem[] {
  return [...Map.groupBy(leaks, ({ test }) => test)].map(([test, own]) => {
    const stillRunning = survivors.filter((pid) => own.some((leak) => leak.pid === pid));

    // What an expected daemon starts is expected too.
    const tops = own.filter(({ parent }) => !own.some(({ pid }) => pid === parent));
    const flags = new Set(tops.map(({ argv }) => `--expect-daemon ${shellWord(daemonName(argv))}`));

    const fix = `make the test stop it; if it is meant to stay, add ${[...flags].slice(0, MOST_LISTED).join(" ")}`;
    return { ...leakProblem(own.map(describeProcess), stillRunning), fix, test };
  });
}

/** The problem of a command that outran `--timeout`. It lists what was still running. */
export function timeoutProblem(seconds: number, running: readonly Leak[]): NamedProblem {
  const line = (one: Leak): string => `${describeProcess(one)}${one.test ? ` (${one.test})` : ""}`;
  const tests = new Set(running.flatMap(({ test }) => test ?? []));
  return {
    kind: "timeout",
    summary: `the command timed out after ${seconds}s, and was ended with all that it started`,
    details: running.slice(-MOST_LISTED).map(line).join("\n"),
    fix: "find out what it waits for, or raise --timeout",
    test: tests.size === 1 ? [...tests][0] : undefined,
  };
}
