import { resolve } from "node:path";
import { displayPath } from "../../../base/files.ts";
import { pathSeenBy } from "../../../process/linux/held_call.ts";
import type { NamingContext, TestRunner } from "../runner.ts";

/** `node --test` starts a process for each file, which is its last argument. */
export function nodeTest({ cwd }: NamingContext): TestRunner {
  return {
    atStart(start) {
      const file = start.argv().at(-1) ?? "";
      if (!/\.[cm]?[jt]sx?$/.test(file)) return undefined;

      // Its value is the same for every file, so one that came from above badguys cannot be told from a new one.
      const isNew = start.variable("NODE_TEST_CONTEXT") && !Deno.env.get("NODE_TEST_CONTEXT");
      return isNew ? displayPath(resolve(pathSeenBy(start.pid, file)), cwd) : undefined;
    },
  };
}
