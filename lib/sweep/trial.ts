// Runs in a sweep's lane: the step that has faults, once, with at most one fault.
import type { Problem } from "../base/problem.ts";
import { now } from "../base/time.ts";
import { endLeaks } from "../isolation/leaks.ts";
import type { LaneExtension } from "../lane/extension.ts";
import type { RunningJob } from "../lane/running_job.ts";
import type { ParsedStep } from "../model/plan.ts";
import type { Exit } from "../process/command.ts";
import { type Family, withDescendants } from "../process/family.ts";
import { stackTraceIn } from "../steps/checks/explanation.ts";
import { maskedText } from "../steps/checks/observe.ts";
import { runSteps } from "../steps/run.ts";
import { Board, type Hit } from "./board.ts";
import { SWEEP_CALLS } from "./disk_calls.ts";
import { type Change, changesBetween, readFolderState } from "./folder_state.ts";
import { AFTER_FAULT, type Point, type Tally } from "./points.ts";

/** What to do in one run. Without a point it is a clean run. */
export interface Injection {
  point?: Point;
  steadySubjects: readonly string[];
  /** After this long it counts as hung. */
  limitSeconds?: number;
}

/** What one run did. */
export interface Trial {
  /** Absent if it hung. */
  exit?: Exit;
  seconds: number;
  /** Masked. */
  stdout: string;
  stderr: string;
  stackTrace?: string;
  changes: [path: string, change: Change][];
  /** The paths that a clean run left as they were. Empty for any other run. */
  untouched: string[];
  leak?: Problem;
  tallies: Tally[];
  /** Absent if the command never came to the point. */
  hit?: Hit;
  overflowed: boolean;
}

/** Opening a FIFO both ways and closing the reading end leaves a pipe that nobody reads, with no race. */
const STDOUT_SCRIPTS = {
  full: 'exec "$@" >/dev/full',
  closed: 'command -p mkfifo "$0" && exec 3<>"$0" 4>"$0" 3<&- && exec "$@" >&4 4>&-',
} as const;

function commandFor({ job }: RunningJob, { argv }: ParsedStep<"command">, point: Point | undefined): readonly string[] {
  return point?.fault === "stdout"
    ? ["/bin/sh", "-c", STDOUT_SCRIPTS[point.device], `${job.folder}/pipe`, ...argv]
    : argv;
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

async function runTrial(board: Board, running: RunningJob, step: ParsedStep<"command">): Promise<void> {
  const { lane, job, scratch, record } = running;
  const { suite, safety } = lane.setup.config;
  const { point, steadySubjects, limitSeconds = step.timeoutSeconds } = job.extensionInput as Injection;
  const otherGroups = lane.family.members().map(({ group }) => group);
  const before = readFolderState(scratch, job.folder);
  board.post({ scratch, point, steadySubjects, otherGroups });
  let noted: ReturnType<Board["collect"]>;
  let run: Omit<Trial, keyof typeof noted | "changes" | "untouched">;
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
    run = { exit, seconds, leak, stdout, stderr, stackTrace: stackTraceIn(command) };
  } finally {
    noted = board.collect();
  }
  const changes = changesBetween(before, readFolderState(scratch, job.folder));
  const untouched = point ? [] : [...new Set(before.keys()).difference(new Map(changes))];
  const trial: Trial = { ...run, ...noted, changes, untouched };
  record.extras.extensionOutput = trial;
  running.collectViolations();
  if (trial.exit) await runSteps(running, step.afterFault ?? [], AFTER_FAULT);
}

/** What a lane needs to serve a sweep. */
export function sweepExtension(): LaneExtension {
  const board = new Board();
  return {
    watchlist: SWEEP_CALLS,
    sharedMemory: board.memory,
    takeOver(running, step) {
      if (step.kind !== "command") return undefined;
      const isSwept = step.faults !== undefined || running.job.kind === "command";
      return isSwept ? runTrial(board, running, step) : undefined;
    },
  };
}
