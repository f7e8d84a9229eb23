import type { OwnershipChannel } from "../fence/channel.ts";
import type { TeardownState } from "../model/job.ts";
import type { LaneSetup } from "../model/protocol.ts";
import type { Family } from "../process/family.ts";
import type { GuardJournal } from "../safety/journal.ts";
import type { Policy } from "../safety/policy.ts";
import type { PathAdditions } from "../safety/shims.ts";
import type { LaneExtension } from "./extension.ts";

/** What a running test tells the coordinator. */
export interface Progress {
  /** Asks not to be taken for stuck within this time. */
  allow(seconds: number): void;
  /** The same, but it may also bring the deadline closer. */
  limit(seconds: number): void;
  teardown(teardown: TeardownState): void;
  /** Names the command that has been running for a while. */
  activity(text: string): void;
}

/** What a lane provides to the tests that it runs. */
export interface LaneServices {
  setup: LaneSetup;
  laneDir: string;
  family: Family;
  policy: Policy;
  journal: GuardJournal;
  hasKernelGuard: boolean;
  /** Absent unless the kernel holds calls for the fence. */
  fence?: OwnershipChannel;
  /** Absent in a lane that only supervises a command, with no rules. */
  pathAdditions?: PathAdditions;
  /** The variables that every command gets, so that it can be traced to this lane. */
  marks: Record<string, string>;
  sharedEnv: Record<string, string>;
  progress: Progress;
  extension?: LaneExtension;
}
