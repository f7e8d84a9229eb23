import type { Problem } from "../base/problem.ts";
import type { Secrets } from "../isolation/secrets.ts";
import type { Stubs } from "../isolation/stubs.ts";
import type { TestJob } from "../model/job.ts";
import type { ParsedStep } from "../model/plan.ts";
import type { FuncStep } from "../model/step_types.ts";
import type { TestMeta } from "../model/types.ts";
import type { Command } from "../process/command.ts";
import type { Launcher } from "../safety/launcher.ts";
import type { TestRecord } from "./record.ts";
import type { Server } from "./scene/server.ts";
import type { LateValues } from "./scene/values.ts";

/** The settings of a run that steps depend on. */
export interface StepSettings {
  repoRoot: string;
  /** Whether every expected failure must explain itself. */
  actionable: boolean;
  updateSnapshots: boolean;
  /** Whether to keep what each command and request gave, so that runs can be compared. */
  observe: boolean;
  leakGraceSeconds: number;
}

/** All that a step may know and use. */
export interface StepContext {
  readonly name: string;
  /** The test's file. A command from the command line has none. */
  readonly file?: string;
  readonly meta: TestMeta;
  readonly target: TestJob["target"];
  readonly settings: StepSettings;
  readonly scratch: string;
  readonly workdir: string;
  /** The environment in which its commands start. */
  readonly env: Readonly<Record<string, string>>;
  readonly launcher: Launcher;
  readonly record: TestRecord;
  readonly secrets: Secrets;
  readonly stubs: Stubs;
  readonly servers: ReadonlyMap<string, Server>;
  readonly values: LateValues;
  /** Background commands by id. */
  readonly background: Map<string, Command>;
  /** Whether the test was cut short. A step then returns without judging its command, which was ended under it. */
  readonly isAborted: boolean;
  /** `ending` is the time between a plan that was cut short and its cleanup functions. */
  readonly phase: "plan" | "ending" | "cleanup";

  /** Makes a path in a step absolute. */
  resolve(path: string): string;
  /** Text without what differs from run to run, or must not be stored. */
  mask(text: string): string;
  /** Cuts the test short with a problem. */
  abort(problem: Problem): void;
  /** Fails the test with whatever the guards have noted since the last call. */
  collectViolations(): void;
  /** Registers work for teardown. It runs after the cleanup functions, which may still need what it closes. */
  onClose(close: () => Promise<void>): void;
  /** Calls a function of the test's code. Only a TypeScript test has this. */
  callFunction?(fn: FuncStep["fn"]): Promise<void>;
  /** Lets the lane's extension run a step in place of the table, which ends the plan. Undefined if it declines. */
  takeOver?(step: ParsedStep): Promise<void> | undefined;
}
