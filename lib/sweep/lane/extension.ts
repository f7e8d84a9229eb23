// Runs in a sweep's lane: the step that has faults, once, with at most one fault.
import { copyFixture } from "../../isolation/fixture.ts";
import type { FolderState } from "../../isolation/folder_state.ts";
import type { LaneExtension } from "../../lane/extension.ts";
import type { RunningJob } from "../../lane/running_job.ts";
import type { ParsedStep } from "../../model/plan.ts";
import { stackTraceIn } from "../../steps/checks/explanation.ts";
import { rememberFaultedRun } from "../../steps/faulted.ts";
import { runSteps } from "../../steps/run.ts";
import { AREAS } from "../areas.ts";
import { FaultChannel } from "../channel.ts";
import { FAULT_TABLE } from "../faults/table.ts";
import type { Point } from "../points.ts";
import { SWEEP_CALLS } from "../sentinel/held_calls.ts";
import { AFTER_FAULT, type SweptRun, type SweptRunInput } from "../swept_run.ts";
import { watchCommitted } from "./committed.ts";
import { recover, recoveryPlan } from "./recovery.ts";
import { type Ended, runToItsEnd } from "./run_to_end.ts";
import { tracedError } from "./stack_traces.ts";
import { changesSince, readStateBefore } from "./watched_state.ts";

/** Following reads slows a run, so that is done only in a clean run and for a fault in a read. */
function oldFilesFor(point: Point | undefined, before: FolderState): string[] {
  const operation = point?.place?.operation;
  if (point && operation !== "open" && operation !== "read") return [];
  return [...before].filter(([, { type }]) => type === "file").map(([name]) => name);
}

async function runSweptStep(channel: FaultChannel, running: RunningJob, step: ParsedStep<"command">): Promise<void> {
  const { lane, job, record } = running;
  const { folder } = job;
  const input = job.extensionInput as SweptRunInput;
  const { point, steadySubjects, limitSeconds = step.timeoutSeconds } = input;
  const fault = point && FAULT_TABLE[point.fault];

  if (input.home !== undefined) copyFixture(input.home, `${folder}/${AREAS["~"]}`);
  const before = readStateBefore(folder);
  const findCommitted = point ? undefined : watchCommitted(folder, before, lane.policy);
  const otherGroups = lane.family.members().map(({ group }) => group);
  const limits = { limitSeconds, otherGroups };

  channel.post({ folder, point, steadySubjects, oldFiles: oldFilesFor(point, before), otherGroups });
  let noted: ReturnType<FaultChannel["collect"]>;
  let ended: Ended;
  try {
    const argv = fault?.wrapCommand?.(point!, step.argv, folder) ?? step.argv;
    ended = await runToItsEnd(running, step, argv, limits, input.mergesOutput);
  } finally {
    noted = channel.collect();
  }

  const { command, ...ending } = ended;
  const { notes, trace, overflowed } = noted;
  fault?.afterRun?.(notes, folder);
  const changes = changesSince(before, folder);
  const commands = input.commands ?? step;
  const hit = notes.find(({ hit }) => hit)?.hit;
  const injected = fault?.errorOf?.(point!) ?? hit?.injected;
  const stackTrace = stackTraceIn(command);

  const run: SweptRun = {
    ...ending,
    argv: step.argv,
    stackTrace,
    tracedError: stackTrace && injected ? tracedError(injected, command) : undefined,
    changes,
    untouched: point ? [] : [...new Set(before.keys()).difference(new Map(changes))],
    trace,
    saves: notes.flatMap(({ save }) => save ? [save] : []),
    committed: findCommitted?.(trace) ?? [],
    hit,
    obstacle: notes.find(({ obstacle }) => obstacle)?.obstacle,
    overflowed,
    hasOwnRecovery: commands.recover !== undefined || commands.check !== undefined,
    recovery: [],
  };
  record.extras.extensionOutput = run;

  running.collectViolations();
  if (!run.exit) return;

  if (point) {
    const onUnknownOrder = (): void => void (run.needsMergedRun = true);
    rememberFaultedRun(running, { command, isForOutput: input.mergesOutput ?? false, onUnknownOrder });
  }
  if (!input.recovers) await runSteps(running, step.afterFault ?? [], AFTER_FAULT);
  run.recovery = await recover(running, step, recoveryPlan(input, commands), before, limits);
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
