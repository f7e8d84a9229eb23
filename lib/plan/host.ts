import type { Family } from "../process/family.ts";
import type { Policy } from "../safety/policy.ts";
import type { PathAdditions } from "../safety/shims.ts";
import type { GuardJournal } from "../safety/violations.ts";
import type { TestFolders } from "./folders.ts";
import type { Estate, RunSetup } from "./job.ts";
import type { Stage } from "./stage.ts";
import type { CmdStep, Context } from "./types.ts";

/** What a running test tells the coordinator. */
export interface Progress {
  /** Asks not to be taken for stuck within this time. */
  allow(seconds: number): void;
  /** The same, but it may also bring the deadline closer. */
  limit(seconds: number): void;
  estate(estate: Estate): void;
  /** Names the command that has been running for a while. */
  activity(text: string): void;
}

/** What a lane provides to the tests that it runs. */
export interface Host {
  setup: RunSetup;
  laneDir: string;
  family: Family;
  folders: TestFolders;
  policy: Policy;
  journal: GuardJournal;
  hasKernelGuard: boolean;
  /** Absent in a lane that only supervises a command, with no rules. */
  pathAdditions?: PathAdditions;
  /** The variables that every command gets, so that it can be traced to this lane. */
  marks: Record<string, string>;
  sharedEnv: Record<string, string>;
  progress: Progress;
  /** In a sweep's lane, runs the step that has faults. */
  runSweptStep?(stage: Stage, step: CmdStep, context?: Context): Promise<void>;
}
