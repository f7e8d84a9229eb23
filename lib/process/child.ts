// A program must see the name that it was called by, but `Deno.Command` always passes the full path. Going through
// `env` or node:child_process makes every start half as costly again. So under the kernel guard the sentinel, which
// holds the exec anyway, puts the name back: see `linux/name_restorer.ts`.
import { unnamedSignalIn } from "../base/deno_internals.ts";
import { attempt } from "../base/files.ts";
import { DEFAULT_PATH, findProgram, isExecutable } from "./find_program.ts";

const ENV = "/usr/bin/env";
const encoder = new TextEncoder();

let nameSlot: Uint8Array | undefined;

/** Says that a sentinel reads this memory. It holds the name of the program being started, ended by a zero. */
export function useNameSlot(slot: Uint8Array): void {
  nameSlot = slot;
}

/** The program in a script's `#!` line. */
function interpreterOf(path: string): string | undefined {
  using file = attempt(() => Deno.openSync(path));
  const head = new Uint8Array(256);
  file?.readSync(head);
  return new TextDecoder().decode(head).match(/^#![ \t]*([^ \t\n\0]*)/)?.[1];
}

/** Only if the start will succeed: otherwise the exit code of `env` would pass for the program's. */
function needsEnv(name: string, cwd: string, env: Record<string, string>): boolean {
  const path = findProgram(name, env.PATH ?? DEFAULT_PATH, cwd);
  if (path === undefined || /^-|=/.test(name) || !isExecutable(path) || !isExecutable(ENV)) return false;

  // A script that is found on PATH sees its full path under a shell, too.
  const interpreter = interpreterOf(path);
  return interpreter === undefined || (name.includes("/") && isExecutable(interpreter));
}

/** Starts a program so that its `argv[0]` is as written. */
export function spawnByName(
  argv: readonly string[],
  options: Deno.CommandOptions & { cwd: string; env: Record<string, string> },
): Deno.ChildProcess {
  const spawn = ([program, ...args]: readonly string[]): Deno.ChildProcess =>
    new Deno.Command(program, { ...options, args }).spawn();
  const [name] = argv;
  if (name.startsWith("/")) return spawn(argv);

  // The sentinel writes the name over the full path, and a name with `..` may be the longer of the two.
  if (!nameSlot || options.detached || name.includes("../")) {
    return spawn(needsEnv(name, options.cwd, options.env) ? [ENV, ...argv] : argv);
  }

  const bytes = encoder.encode(`${name}\0`);
  if (bytes.length <= nameSlot.length) nameSlot.set(bytes);
  try {
    return spawn(argv);
  } finally {
    nameSlot[0] = 0;
  }
}

/** How a child ends, also by a real-time signal. */
export function statusOf(child: Deno.ChildProcess): Promise<Pick<Deno.CommandStatus, "code" | "signal">> {
  return child.status.catch((error) => {
    const number = unnamedSignalIn(error);
    if (!number) throw error;
    return { code: 128 + number, signal: `SIG${number}` as Deno.Signal };
  });
}
