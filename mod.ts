/**
 * The types for writing badguys tests, and the parts of the bug-fix loop. Importing it needs no permission.
 *
 * @module
 */
export type { CmdStep, ExpectPathExists, FuncStep, Matcher, Step } from "./lib/model/step_types.ts";
export type { Setup } from "./lib/model/scene_types.ts";
export type { Context, Plan, Session, Test } from "./lib/model/types.ts";
export type { AgentProbe } from "./lib/safety/probes.ts";
export { BugFinder, BugFixCoordinator, CommitManager, ContinuousBugFixer } from "./lib/bugfix/api.ts";
export { BugFixError, CommitError, ConfigurationError, TestExecutionError } from "./lib/bugfix/model/errors.ts";
export type { BugInfo } from "./lib/bugfix/model/types.ts";
