import type { Project } from "../../config/types.ts";
import { badguysRunner } from "./badguys.ts";
import { denoRunner } from "./deno.ts";
import { junitRunner } from "./junit.ts";
import { pytestRunner } from "./pytest.ts";
import type { RunnerKind } from "./runner.ts";

/** The values of `continuous_bug_fix.runner` that name a tool. */
export type RunnerName = Exclude<Project["config"]["continuousBugFix"]["runner"], "auto">;

/**
 * Every test tool. The compiler demands an entry for each name that the config allows.
 * When `test_cmd` names several programs, as in `deno task badguys`, the earliest entry wins.
 */
export const RUNNERS: Record<RunnerName, RunnerKind> = {
  pytest: pytestRunner,
  badguys: badguysRunner,
  deno: denoRunner,
  vitest: junitRunner,
  jest: junitRunner,
  node: junitRunner,
  go: junitRunner,
  cargo: junitRunner,
  junit: junitRunner,
};
