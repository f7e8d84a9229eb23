// Plans as a lane runs them: checked, and with each step's kind and origin made explicit.
import type { RecordingStep } from "./recording.ts";
import type { StepsByKind } from "./step_types.ts";
import type { TranscriptStep } from "./transcript.ts";
import type { Plan, TestMeta } from "./types.ts";

/** Where a step is written. */
export interface StepSource {
  file: string;
  /** Given by formats that know it from reading. */
  line?: number;
  /** Otherwise the keys that lead to it. Finding their line means a second parse, so that waits for a failure. */
  keys?: readonly string[];
}

/** The steps that authors write, and those that only a format makes. */
interface RunnableSteps extends StepsByKind {
  recording: RecordingStep;
  transcript: TranscriptStep;
}

/** The name of a kind of step that a lane can run. */
export type RunnableKind = keyof RunnableSteps;

/** A step of one kind, or without an argument of any kind. */
export type ParsedStep<Kind extends RunnableKind = RunnableKind> = {
  [One in Kind]: Omit<RunnableSteps[One], "afterFault"> & {
    kind: One;
    /** Absent for a command that was given on the command line. */
    source?: StepSource;
    afterFault?: readonly ParsedStep[];
    /** The script of a command that was written as `shell`. */
    shell?: string;
    /** For a background command: the checks of the step that ends it, which must be prepared when it starts. */
    checkedLater?: { output: boolean; changes: boolean };
  };
}[Kind];

/** A plan whose steps are parsed. */
export interface ParsedPlan extends Omit<Plan, "steps"> {
  steps: readonly ParsedStep[];
}

/** What one set-up file adds to a test's execution. The lists of a TypeScript file come from the file itself. */
export interface ParsedSetup extends Pick<Plan, "cleanupPaths" | "agentProbes" | "stubs"> {
  file: string;
  isCode: boolean;
  /** As an absolute path. */
  fixture?: string;
  servers?: TestMeta["servers"];
  once?: readonly ParsedStep[];
  before?: readonly ParsedStep[];
  after?: readonly ParsedStep[];
}
