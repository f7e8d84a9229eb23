/**
 * The types for writing badguys tests. A test file needs none of them to run.
 *
 * @module
 */
export type {
  CmdStep,
  Context,
  ExpectPathExists,
  FuncStep,
  Matcher,
  Plan,
  Session,
  Step,
  Test,
} from "./lib/plan/types.ts";
export type { AgentProbe } from "./lib/safety/probes.ts";
