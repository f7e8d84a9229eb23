// Runs in a sweep's lane: the step that has faults, once, with at most one fault.
import { now } from "../../base/time.ts";
import { endLeaks } from "../../isolation/leaks.ts";
import type { LaneExtension } from "../../lane/extension.ts";
import type { RunningJob } from "../../lane/running_job.ts";
import type { ParsedStep } from "../../model/plan.ts";
import { type Family, withDescendants } from "../../process/family.ts";
import { stackTraceIn } from "../../steps/checks/explanation.ts";
import { maskedText } from "../../steps/checks/observe.ts";
import { runSteps } from "../../steps/run.ts";
import { FaultChannel } from "../channel.ts";
import { FAULT_TABLE } from "../faults/table.ts";
import type { Point } from "../points.ts";
import { SWEEP_CALLS } from "../sentinel/disk_calls.ts";
import { AFTER_FAULT, type SweptRun, type SweptRunInput } from "../swept_run.ts";
import { changesBetween, readFolderState } from "./folder_state.ts";

function commandFor({ job }: RunningJob, { argv }: ParsedStep<"command">, point: Point | undefined): readonly string[] {
  if (!point) return argv;
  return FAULT_TABLE[point.fault].wrapCommand?.(point, argv, job.folder) ?? argv;
}

/** A family without what earlier steps left running in the background. */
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

async function runSweptStep(channel: FaultChannel, running: RunningJob, step: ParsedStep<"command">): Promise<void> {
  const { lane, job, scratch, record } = running;
  const { suite, safety } = lane.setup.config;
  const { point, steadySubjects, limitSeconds = step.timeoutSeconds } = job.extensionInput as SweptRunInput;
  const otherGroups = lane.family.members().map(({ group }) => group);
  const before = readFolderState(scratch, job.folder);

  channel.post({ scratch, point, steadySubjects, otherGroups });
  let noted: ReturnType<FaultChannel["collect"]>;
  let ending: Omit<SweptRun, keyof typeof noted | "changes" | "untouched">;
  try {
    const startedAt = now();
    const command = running.launcher.start(commandFor(running, step, point), step);
    const exit = await command.finish(limitSeconds);
    const seconds = now() - startedAt;

    // What the command left may still be writing, so the folder is read only after that has ended.
    const [leak] = await endLeaks(familyWithout(lane.family, otherGroups), {
      leakGraceSeconds: exit ? safety.leakGraceSeconds : 0,
      killGraceSeconds: suite.killGraceSeconds,
      expectedDaemons: [...safety.expectedDaemons, ...running.meta.expectedDaemons ?? []],
    });
    const [stdout, stderr] = [command.stdout, command.stderr].map((content) => maskedText(running, content));
    ending = { exit, seconds, leak, stdout, stderr, stackTrace: stackTraceIn(command) };
  } finally {
    noted = channel.collect();
  }

  const changes = changesBetween(before, readFolderState(scratch, job.folder));
  const untouched = point ? [] : [...new Set(before.keys()).difference(new Map(changes))];
  const run: SweptRun = { ...ending, ...noted, changes, untouched };
  record.extras.extensionOutput = run;

  running.collectViolations();
  if (run.exit) await runSteps(running, step.afterFault ?? [], AFTER_FAULT);
}

/** What a lane needs to serve a sweep. */
export function sweepExtension(): LaneExtension {
  const channel = new FaultChannel();
  return {
    watchlist: SWEEP_CALLS,
    sharedMemory: channel.memory,
    takeOver(running, step) {
      if (step.kind !== "command") return undefined;
      const isSwept = step.faults !== undefined || running.job.kind === "command";
      return isSwept ? runSweptStep(channel, running, step) : undefined;
    },
  };
}
