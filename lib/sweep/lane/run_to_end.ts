import { now } from "../../base/time.ts";
import { endLeaks } from "../../isolation/leaks.ts";
import type { RunningJob } from "../../lane/running_job.ts";
import type { ParsedStep } from "../../model/plan.ts";
import type { Command } from "../../process/command.ts";
import { type Family, withDescendants } from "../../process/family.ts";
import { maskedText } from "../../steps/checks/observe.ts";
import { startCommand } from "../../steps/start.ts";
import type { Ending, SweptRun } from "../swept_run.ts";

/** What bounds a command of a sweep. */
export interface Limits {
  limitSeconds?: number;
  /** The process groups that earlier steps left running in the background. */
  otherGroups: readonly number[];
}

/** A command that has ended, along with all that it started. */
export interface Ended extends Ending, Pick<SweptRun, "leak"> {
  command: Command;
}

function familyWithout(family: Family, groups: readonly number[]): Family {
  return {
    members() {
      const members = family.members();
      const earlier = new Set(withDescendants(members, ({ group }) => groups.includes(group)));
      return members.filter((member) => !earlier.has(member));
    },
    commandOf: (pid) => family.commandOf(pid),
    started: (pid) => family.started(pid),
    exited: (pid) => family.exited(pid),
    reap: () => family.reap(),
  };
}

/** Runs a command in a step's surroundings. What it leaves running may still be writing, so that is ended too. */
export async function runToItsEnd(
  running: RunningJob,
  step: ParsedStep<"command">,
  argv: readonly string[],
  { limitSeconds, otherGroups }: Limits,
  mergesOutput = false,
): Promise<Ended> {
  const { lane } = running;
  const { suite, safety } = lane.setup.config;

  const startedAt = now();
  // The step's own checks are not made, so they have no say in how the command is wired.
  const unchecked = {
    ...step,
    output: undefined,
    changes: undefined,
    checkedLater: { output: mergesOutput, changes: false },
  };
  const command = await startCommand(running, unchecked, argv);
  const exit = await command.finish(limitSeconds);
  const seconds = now() - startedAt;

  const [leak] = await endLeaks(familyWithout(lane.family, otherGroups), {
    leakGraceSeconds: exit ? safety.leakGraceSeconds : 0,
    killGraceSeconds: suite.killGraceSeconds,
    expectedDaemons: [...safety.expectedDaemons, ...running.meta.expectedDaemons ?? []],
  });
  const [stdout, stderr] = [command.stdout, command.stderr].map((content) => maskedText(running, content));
  return { command, exit, seconds, leak, stdout, stderr };
}
