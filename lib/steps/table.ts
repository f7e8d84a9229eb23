import type { ParsedStep, RunnableKind } from "../model/plan.ts";
import { runCalled } from "./called.ts";
import { runCommand } from "./command.ts";
import type { StepContext } from "./context.ts";
import { runFaulted } from "./faulted.ts";
import { runFile } from "./file.ts";
import { runFunction } from "./function.ts";
import { runPathAbsent } from "./path_absent.ts";
import { runPathExists } from "./path_exists.ts";
import { runRequest } from "./request.ts";
import { runRequested } from "./requested.ts";
import { runStop } from "./stop.ts";
import { runWait } from "./wait.ts";
import { runWrite } from "./write.ts";

/** Runs one step. It fails by throwing a `TestFailure`. */
type StepRunner<Kind extends RunnableKind> = (test: StepContext, step: ParsedStep<Kind>) => Promise<void> | void;

/** How each kind of step is run. */
export const STEP_RUNNERS: { readonly [Kind in RunnableKind]: StepRunner<Kind> } = {
  called: runCalled,
  command: runCommand,
  faulted: runFaulted,
  file: runFile,
  function: runFunction,
  pathAbsent: runPathAbsent,
  pathExists: runPathExists,
  recording: async (test, step) => (await import("./recording.ts")).runRecording(test, step),
  request: runRequest,
  requested: runRequested,
  stop: runStop,
  transcript: async (test, step) => (await import("./transcript/run.ts")).runTranscript(test, step),
  wait: runWait,
  write: runWrite,
};
