import { assertFailed, assertPassed } from "./assertions.ts";
import type { Report } from "./project.ts";

/** A TOML step that runs a shell script. `more` is further lines of the step. */
export function sh(script: string, more = ""): string {
  return `[[steps]]\nargv = ["sh", "-c", ${JSON.stringify(script)}]\n${more}\n`;
}

/** Tests by name: the TOML, and for one that must fail the kind of its problem and what the message says. */
export type Table = Record<string, [toml: string, kind?: string | string[], ...says: (string | RegExp)[]]>;

/** The files of such a table, for `suite`. */
export function filesOf(table: Table): Record<string, string> {
  return Object.fromEntries(Object.entries(table).map(([name, [toml]]) => [`test_${name}.toml`, toml]));
}

/** Checks each verdict as a step of its own. */
export async function checkVerdicts(t: Deno.TestContext, report: Report, table: Table): Promise<void> {
  for (const [name, [, kind, ...says]] of Object.entries(table)) {
    await t.step(name.replaceAll("_", " "), () => {
      const test = report.test(`test_${name}`);
      if (kind === undefined) assertPassed(test);
      else assertFailed(test, kind, ...says);
    });
  }
}

/** The names of the tests that ran, in order. */
export function namesIn(report: Report): string[] {
  return report.tests.map(({ name }) => name);
}
