/**
 * The call-site guard, agent probes and the environment gate for plain `deno test`. No config file, no FFI.
 *
 * @module
 */
export { gastownRig } from "../lib/safety/gastown.ts";
export { type AgentProbe, assertNoAgent } from "../lib/safety/probes.ts";
export type { RunResult } from "../lib/safety/runner.ts";
export { SafeRunner } from "../lib/safety/safe_runner.ts";
export { ProhibitedCommandError } from "../lib/safety/violations.ts";
export { requiresEnv } from "./env_gate.ts";
