import { ownValue, type TestRunner } from "../runner.ts";

/** nextest starts the test binary for each test, as `BINARY --exact NAME`. */
export function nextest(): TestRunner {
  return {
    atStart(start) {
      const argv = start.argv();
      if (!argv.includes("--exact") || !ownValue("NEXTEST_RUN_ID", start.variable("NEXTEST_RUN_ID"))) return undefined;

      const test = argv[argv.indexOf("--exact") + 1];
      const binary = start.variable("NEXTEST_BINARY_ID") ?? start.variable("CARGO_PKG_NAME");
      return binary ? `${binary} ${test}` : test;
    },
  };
}
