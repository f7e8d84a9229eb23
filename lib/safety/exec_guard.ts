import { basename } from "node:path";
import { messageOf } from "../base/errors.ts";
import { isFile } from "../base/files.ts";
import { lineage } from "../process/ancestry.ts";
import { ERRNO } from "../process/libc.ts";
import { type ExecCall, pathSeenBy } from "../process/linux/exec_call.ts";
import { commandOf, readLink } from "../process/linux/procfs.ts";
import { UnreadableMemory } from "../process/linux/remote_memory.ts";
import { linux } from "../process/linux/syscalls.ts";
import type { Policy, Viewpoint } from "./policy.ts";
import { describeProcess, recordGuardProblem, violationProblem } from "./violations.ts";

/** The kernel guard's decision on each exec below a lane. */
export class ExecGuard {
  constructor(private readonly policy: Policy, private readonly journal: string) {}

  /** Whether the exec may go ahead. A refusal is on record before the process hears of it. */
  permits({ pid, path, argv }: ExecCall): boolean {
    // The lane's own child, just before its first exec: in a group of its own, its `kill 0` cannot reach the lane.
    if (linux.getpgid(pid) === Deno.pid) linux.setpgid(pid, pid);
    const verdict = this.policy.judge({ path, name: path, args: () => argv().slice(1) }, this.#viewpoint(pid));
    if (!verdict) return true;
    const command = [basename(path), ...argv().slice(1)];
    recordGuardProblem(this.journal, violationProblem({ ...verdict, argv: command, parents: parentsOf(pid) }));
    return false;
  }

  /** The error for a call that could not be judged. What cannot be read does not run. */
  refuseUnjudged(pid: number, error: unknown): typeof ERRNO[keyof typeof ERRNO] {
    // The process is gone, or passed a bad pointer: its call would have failed anyway.
    if (error instanceof UnreadableMemory && (error.errno === ERRNO.ESRCH || error.errno === ERRNO.EFAULT)) {
      return ERRNO.EFAULT;
    }
    recordGuardProblem(this.journal, {
      kind: "error",
      summary: `the exec guard blocked a command that it could not read, from ${commandOf(pid)[0]}`,
      details: [messageOf(error), ...parentsOf(pid).map((parent) => `started by ${parent}`)].join("\n"),
      fix: `that program hides its memory; to test it, set safety.mode = "portable"`,
    });
    return ERRNO.EPERM;
  }

  #viewpoint(pid: number): Viewpoint {
    const { stubDir } = this.policy.spec;
    return {
      absolute: (path) => pathSeenBy(pid, path),
      // No need to search PATH: whatever a wrapper finds there comes back here as an exec of its own.
      lookUp: (name) => stubDir !== undefined && isFile(`${stubDir}/${name}`) ? `${stubDir}/${name}` : undefined,
      readLink,
    };
  }
}

/** Until its exec, a forked child shows its parent's command line, so neighbours that look alike are one. */
function parentsOf(pid: number): string[] {
  const chain = [...lineage(pid, Deno.pid), { pid: Deno.pid, argv: commandOf(Deno.pid) }];
  return chain.filter(({ argv }, index) => index + 1 < chain.length && argv.join() !== chain[index + 1].argv.join())
    .map(describeProcess);
}
