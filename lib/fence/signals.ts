import { ERRNO } from "../process/libc.ts";
import type { CallName } from "../process/linux/call_table.ts";
import type { Watchlist } from "../process/linux/filter.ts";
import { asInt, type HeldCall } from "../process/linux/held_call.ts";
import { allProcesses, commandOf, processInfo, readProcFile } from "../process/linux/procfs.ts";
import { describeProcess } from "../safety/violations.ts";
import { processOf, standingOf } from "./processes.ts";
import type { Refused, Ruling } from "./ruling.ts";
import { linkTarget } from "./system.ts";

/** Each call that sends a signal, and which of its arguments that is. The first one names the receiver. */
const SIGNAL_ARGUMENT: Readonly<Partial<Record<CallName, number>>> = {
  kill: 1,
  tkill: 1,
  tgkill: 2,
  rt_sigqueueinfo: 1,
  rt_tgsigqueueinfo: 2,
  pidfd_send_signal: 1,
};
const PIDFD_TO_GROUP = 4;
const NO_SUCH_PROCESS: Refused = { error: ERRNO.ESRCH };

/** Linux's signals, from 1. */
const NAMES =
  `HUP INT QUIT ILL TRAP ABRT BUS FPE KILL USR1 SEGV USR2 PIPE ALRM TERM STKFLT CHLD CONT STOP TSTP TTIN TTOU
  URG XCPU XFSZ VTALRM PROF WINCH IO PWR SYS`.split(/\s+/);

/** Those calls, unless their signal is 0, which only asks whether a process exists. */
export const SIGNAL_CALLS: Watchlist = Object.entries(SIGNAL_ARGUMENT).map(([name, argument]) => ({
  name: name as CallName,
  when: { argument, anyBit: 0xffffffff },
}));

function breach(signal: number, subject: string): Refused {
  const name = NAMES[signal - 1] ? `SIG${NAMES[signal - 1]}` : `signal ${signal}`;
  return { error: ERRNO.EPERM, breach: { action: `send ${name} to`, subject } };
}

function nameOf(pid: number): string {
  return describeProcess({ pid, argv: commandOf(pid) });
}

function judgeProcess(caller: number, signal: number, pid: number): Ruling {
  const standing = standingOf(pid);
  if (standing === "own") return undefined;
  if (standing === "gone") return NO_SUCH_PROCESS;
  if (standing === "foreign") return breach(signal, nameOf(pid));

  // The runtime of test code signals its own threads.
  return processOf(caller) === Deno.pid ? undefined : breach(signal, `pid ${pid}, which is badguys itself`);
}

function judgeGroup(signal: number, group: number): Ruling {
  if (standingOf(group) === "own") return undefined;

  const members = allProcesses().filter((process) => process.group === group);
  const stranger = members.find(({ pid }) => ["foreign", "harness"].includes(standingOf(pid)));
  if (stranger) return breach(signal, `process group ${group}, which has ${nameOf(stranger.pid)}`);
  return members.length === 0 ? NO_SUCH_PROCESS : undefined;
}

function judgeGroupOf(signal: number, pid: number): Ruling {
  const group = processInfo(pid)?.group;
  return group === undefined ? NO_SUCH_PROCESS : judgeGroup(signal, group);
}

function judgePidfd({ pid: caller, args }: HeldCall, signal: number): Ruling {
  const descriptor = asInt(args[0]);
  // An open folder /proc/PID serves as well. A negative descriptor stands for the caller.
  const shown = readProcFile(`/proc/${caller}/fdinfo/${descriptor}`)?.match(/^Pid:\s*(-?\d+)/m)?.[1] ??
    String(linkTarget(`/proc/${caller}/fd/${descriptor}`)).match(/^\/proc\/(\d+)$/)?.[1];
  const pid = descriptor < 0 ? caller : Number(shown ?? -1);

  if (pid < 0) return undefined;
  return asInt(args[3]) & PIDFD_TO_GROUP ? judgeGroup(signal, pid) : judgeProcess(caller, signal, pid);
}

/** Decides on one of `SIGNAL_CALLS`. */
export function judgeSignal(call: HeldCall): Ruling {
  const { pid: caller, name, args } = call;
  const signal = asInt(args[SIGNAL_ARGUMENT[name]!]);
  const receiver = asInt(args[0]);

  if (signal === 0) return undefined;
  if (name === "pidfd_send_signal") return judgePidfd(call, signal);
  if (receiver <= 0 && name !== "kill") return undefined;
  if (receiver === -1) return breach(signal, "every process");
  if (receiver === 0) return judgeGroupOf(signal, caller);

  // In a PID namespace that the test made, numbers mean other processes, and all of them are its own.
  if (linkTarget(`/proc/${caller}/ns/pid`) !== linkTarget("/proc/self/ns/pid")) return undefined;
  return receiver < 0 ? judgeGroup(signal, -receiver) : judgeProcess(caller, signal, receiver);
}
