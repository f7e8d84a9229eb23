// A signal can interrupt an exec while the kernel holds it. dash and Python then try the next folder of PATH, which
// would be the real program in place of its stub.
import { basename, dirname } from "node:path";
import { isFile } from "../../base/files.ts";
import type { Problem } from "../../base/problem.ts";
import { shellLine } from "../../base/text.ts";
import { cString, libc } from "../../process/libc.ts";
import { CALLS } from "../../process/linux/call_table.ts";
import type { ExecCall } from "../../process/linux/exec_call.ts";
import { type HeldCall, memoryOf } from "../../process/linux/held_call.ts";

/** The problem of an exec that a search of PATH has reached by passing over a stub. */
export function skippedStub(call: HeldCall, { path, argv }: ExecCall, stubDir: string): Problem | undefined {
  const name = basename(path);
  const stub = `${stubDir}/${name}`;
  // Most programs have no stub, and libc says so without the cost of an exception.
  if (libc.access(cString(stub), 0) < 0) return undefined;
  if (dirname(path) === stubDir || !isFile(stub) || !isFile(path)) return undefined;
  // A program that is called by its path is meant.
  if (argv()[0] !== name) return undefined;

  const env = memoryOf(call).strings(call.args[CALLS[call.name].argv! + 1]);
  const folders = env.find((entry) => entry.startsWith("PATH="))?.slice("PATH=".length).split(":") ?? [];
  if (!folders.includes(stubDir) || folders.indexOf(dirname(path)) < folders.indexOf(stubDir)) return undefined;

  return {
    kind: "error",
    summary: `${path} was about to run in place of its stub, and was blocked: ${shellLine(argv()).slice(0, 200)}`,
    fix: "if a signal interrupted the stub's start, run the test again; to reach the real program, call it by its path",
  };
}
