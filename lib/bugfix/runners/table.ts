import type { Project } from "../../config/types.ts";
import { badguysRunner } from "./badguys.ts";
import { cargoRunner } from "./cargo.ts";
import { denoRunner } from "./deno.ts";
import { goRunner } from "./go.ts";
import { jestRunner } from "./jest.ts";
import { junitRunner } from "./junit.ts";
import { nodeRunner } from "./node.ts";
import { pytestRunner } from "./pytest.ts";
import type { RunnerKind } from "./runner.ts";
import { vitestRunner } from "./vitest.ts";

/** The values of `continuous_bug_fix.runner` that name a tool. */
export type RunnerName = Exclude<Project["config"]["continuousBugFix"]["runner"], "auto">;

/**
 * Every test tool. The compiler demands an entry for each name that the config allows.
 * When `test_cmd` names several programs, as in `deno task badguys`, the earliest entry wins.
 */
export const RUNNERS: Record<RunnerName, RunnerKind> = {
  pytest: pytestRunner,
  badguys: badguysRunner,
  vitest: vitestRunner,
  jest: jestRunner,
  deno: denoRunner,
  go: goRunner,
  cargo: cargoRunner,
  node: nodeRunner,
  junit: junitRunner,
};
