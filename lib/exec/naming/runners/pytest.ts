import { liveVariable } from "../live_environment.ts";
import { ownValue, type TestRunner } from "../runner.ts";

const VARIABLE = "PYTEST_CURRENT_TEST";

function nameFrom(value: string | undefined): string | undefined {
  return ownValue(VARIABLE, value)?.replace(/ \((?:setup|call|teardown)\)$/, "");
}

/** pytest, and each of its xdist workers, keeps the current test's id in its own environment. */
export function pytest(): TestRunner {
  return {
    hosts: /^(?:python|pypy)/i,
    inside: ({ pid }) => nameFrom(liveVariable(pid, VARIABLE)),
    inherited: (start) => nameFrom(start.variable(VARIABLE)),
  };
}
