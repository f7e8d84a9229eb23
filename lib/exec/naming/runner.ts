import type { Watchlist } from "../../process/linux/filter.ts";
import type { HeldCall } from "../../process/linux/held_call.ts";
import type { Start } from "../program_start.ts";

/** A thread of a running process. */
export interface Thread {
  pid: number;
  id: number;
  argv: readonly string[];
}

/** How to tell which test of one runner is at work. Each hook returns undefined for whatever is not that runner's. */
export interface TestRunner {
  /** For a runner that starts a process for each test or file: the name, from how that process is started. */
  atStart?(start: Pick<Start, "pid" | "argv" | "variable">): string | undefined;
  /** Whether a process that `atStart` named will start others, which have more exact names. */
  startsTests?(start: Pick<Start, "pid" | "argv" | "variable">): boolean;
  /** Without the kernel guard no start is seen: the name, from the variables that a test's process has inherited. */
  inherited?(start: Pick<Start, "pid" | "argv" | "variable">): string | undefined;
  /** The programs in which `inside` can find something. Most starts are spared the search. */
  hosts?: RegExp;
  /** For a runner that runs tests in its own process: the name of the one that a thread works for. */
  inside?(thread: Thread): string | undefined;
  /** More calls to hold, only so that `observe` sees them. */
  holds?: Watchlist;
  observe?(call: HeldCall): void;
}

/** The run that the names are for. */
export interface NamingContext {
  /** Files are named relative to this folder. */
  cwd: string;
  /** The wrapped command. */
  argv: readonly string[];
}

/** A variable's value, unless the command was given that same value, as by a test runner above badguys. */
export function ownValue(name: string, value: string | undefined): string | undefined {
  return value && value !== Deno.env.get(name) ? value : undefined;
}

/** The name for a problem that one of several files caused. */
export function anyOf(names: readonly string[]): string | undefined {
  return [...new Set(names)].sort().join(" or ") || undefined;
}
