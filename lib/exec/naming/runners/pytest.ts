import { basename } from "node:path";
import { readLink } from "../../../process/linux/procfs.ts";
import { variableIn } from "../../program_start.ts";
import { liveEnvironment } from "../live_environment.ts";
import { ownValue, type TestRunner } from "../runner.ts";

const VARIABLE = "PYTEST_CURRENT_TEST";

function nameFrom(value: string | undefined): string | undefined {
  return ownValue(VARIABLE, value)?.replace(/ \((?:setup|call|teardown)\)$/, "");
}

/** pytest, and each of its xdist workers, keeps the current test's id in its own environment. */
export function pytest(): TestRunner {
  return {
    atStart: (start) => nameFrom(start.variable(VARIABLE)),

    inside({ pid }) {
      const isPython = /^(?:python|pypy)/i.test(basename(readLink(`/proc/${pid}/exe`) ?? ""));
      return isPython ? nameFrom(variableIn(liveEnvironment(pid), VARIABLE)) : undefined;
    },
  };
}
