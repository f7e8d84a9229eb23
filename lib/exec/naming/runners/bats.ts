import { basename } from "node:path";
import { displayPath } from "../../../base/files.ts";
import { type NamingContext, ownValue, type TestRunner } from "../runner.ts";

/** A test's description, from the name that bats makes of it: `test_it-27s_up` is `it's up`. */
export function decodeBatsName(name: string): string {
  // A test that is a plain function, marked by a comment, keeps its name.
  if (!name.startsWith("test_")) return name;

  const escaped = name.slice("test_".length).replaceAll("_", " ").replace(/-([0-9a-f]{2})/g, "%$1");
  try {
    // bats reads a description as a shell reads text in double quotes.
    return decodeURIComponent(escaped).replace(/\\(["$`\\])/g, "$1");
  } catch {
    return name;
  }
}

/** The arguments of one of bats's own scripts, whether it is run directly or by `env` or `bash`. */
function argumentsOf(script: string, argv: readonly string[]): string[] | undefined {
  const at = argv.slice(0, 3).findIndex((word) => basename(word) === script);
  return at < 0 ? undefined : argv.slice(at + 1);
}

/** bats starts a process for each file, which runs `setup_file` and then starts one for each test. */
export function bats({ cwd }: NamingContext): TestRunner {
  const nameOf = (file: string, test: string): string => `${displayPath(file, cwd)}: ${decodeBatsName(test)}`;

  return {
    atStart(start) {
      // After the flags: the file, the test, and then some numbers.
      const ofTest = argumentsOf("bats-exec-test", start.argv()) ?? [];
      const at = ofTest.findLastIndex((word) => !/^\d+$/.test(word));
      if (at > 0) return nameOf(ofTest[at - 1], ofTest[at]);

      // After the flags: the file, and the list of its tests.
      const file = argumentsOf("bats-exec-file", start.argv())?.at(-2);
      return file && displayPath(file, cwd);
    },

    inherited(start) {
      const test = ownValue("BATS_TEST_NAME", start.variable("BATS_TEST_NAME"));
      return test && nameOf(start.variable("BATS_TEST_FILENAME") ?? "", test);
    },

    startsTests: (start) => argumentsOf("bats-exec-file", start.argv()) !== undefined,
  };
}
