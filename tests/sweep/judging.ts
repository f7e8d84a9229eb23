// Tables of small scripts, and what a sweep must make of each.
import assert from "node:assert/strict";
import { assertHas } from "../support/assertions.ts";
import { TempProject } from "../support/project.ts";
import { ON_LINUX, QUICK, sweepIn } from "./support.ts";

export type JudgingCases = Record<string, [faults: string, script: string, found: string[], words?: string]>;

/** A project whose fixture holds the script as `tool`, and a file `f`. */
export function withScript(script: string): TempProject {
  return new TempProject({ ...QUICK, "fx/f": "b\na\n", "fx/tool": `#!/bin/sh\n${script}\n` });
}

/** Declares a test for each case. Its words must be in a finding, or with `alsoInNotes` may be in a note. */
export function testJudging(cases: JudgingCases, { alsoInNotes = false } = {}): void {
  for (const [name, [faults, script, found, words]] of Object.entries(cases)) {
    Deno.test(`judging: ${name}`, ON_LINUX, async () => {
      using project = withScript(script);
      const swept = await sweepIn(project, ["--faults", faults], "./tool");
      assert.deepEqual(swept.found, found, swept.stdout);
      assert.ok(swept.points > 0);
      const said = [...swept.findings.map(({ message }) => message), ...alsoInNotes ? swept.notes : []];
      if (words) assertHas(said.join("\n"), words);
    });
  }
}
