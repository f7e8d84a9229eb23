import { basename } from "node:path";
import { isFile } from "../../base/files.ts";
import { ERRNO } from "../../process/libc.ts";
import { EXEC_CALLS, readExecCall } from "../../process/linux/exec_call.ts";
import { pathSeenBy } from "../../process/linux/held_call.ts";
import { readLink } from "../../process/linux/procfs.ts";
import { linux } from "../../process/linux/syscalls.ts";
import { Policy, type Viewpoint } from "../../safety/policy.ts";
import { violationProblem } from "../../safety/violations.ts";
import type { CallGuard } from "./guard.ts";
import { parentsOf } from "./parents.ts";
import { reportCall } from "./report.ts";
import { skippedStub } from "./skipped_stub.ts";

function viewpointOf(pid: number, stubDir: string | undefined): Viewpoint {
  return {
    absolute: (path) => pathSeenBy(pid, path),
    // No need to search PATH: whatever a wrapper finds there comes back here as an exec of its own.
    lookUp: (name) => stubDir !== undefined && isFile(`${stubDir}/${name}`) ? `${stubDir}/${name}` : undefined,
    readLink,
  };
}

/** Refuses to start a prohibited command, at any depth below a lane. */
export const execGuard: CallGuard = {
  unjudged: "the exec guard blocked a command that it could not read",

  holds: () => EXEC_CALLS,

  start(setup) {
    const policy = new Policy(setup.policy);

    return (call) => {
      const exec = readExecCall(call)!;
      const { pid, path, argv } = exec;

      // A child of the lane gets a process group of its own, so that its `kill 0` cannot reach the lane.
      if (linux.getpgid(pid) === Deno.pid) linux.setpgid(pid, pid);

      const args = (): string[] => argv().slice(1);
      const verdict = policy.judge({ path, name: path, args }, viewpointOf(pid, policy.spec.stubDir));
      if (!verdict) {
        const problem = policy.spec.stubDir === undefined ? undefined : skippedStub(call, exec, policy.spec.stubDir);
        if (problem) reportCall(setup.laneDir, problem);
        return problem && { error: ERRNO.EPERM };
      }

      const command = [basename(path), ...args()];
      reportCall(setup.laneDir, violationProblem({ ...verdict, argv: command, parents: parentsOf(pid) }));
      return { error: ERRNO.EPERM };
    };
  },
};
