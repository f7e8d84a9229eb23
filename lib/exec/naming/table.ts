import type { NamingContext, TestRunner } from "./runner.ts";
import { bats } from "./runners/bats.ts";
import { cram } from "./runners/cram.ts";
import { denoTest } from "./runners/deno.ts";
import { goTest } from "./runners/go.ts";
import { nextest } from "./runners/nextest.ts";
import { nodeTest } from "./runners/node.ts";
import { pytest } from "./runners/pytest.ts";
import { vitest } from "./runners/vitest.ts";

/** Every runner whose tests can be named. */
export const RUNNERS: readonly ((context: NamingContext) => TestRunner)[] = [
  pytest,
  bats,
  nextest,
  cram,
  goTest,
  nodeTest,
  vitest,
  denoTest,
];
