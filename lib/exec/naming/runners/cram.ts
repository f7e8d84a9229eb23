import { displayPath } from "../../../base/files.ts";
import { type NamingContext, ownValue, type TestRunner } from "../runner.ts";

/** cram starts a shell for each file, and names the file in that shell's environment. */
export function cram({ cwd }: NamingContext): TestRunner {
  const inherited: TestRunner["inherited"] = (start) => {
    const file = ownValue("TESTFILE", start.variable("TESTFILE"));
    const folder = file && start.variable("TESTDIR");
    return folder ? displayPath(`${folder}/${file}`, cwd) : undefined;
  };

  // That shell reads its script from stdin.
  return { inherited, atStart: (start) => start.argv().at(-1) === "-" ? inherited(start) : undefined };
}
