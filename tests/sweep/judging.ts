// Tables of small scripts, and what a sweep must make of each.
import assert from "node:assert/strict";
import { assertHas } from "../support/assertions.ts";
import { suite, TempProject, type TestReport } from "../support/project.ts";
import { ON_LINUX, QUICK } from "./support.ts";

export type JudgingCases = Record<string, [faults: string, script: string, found: string[], words?: string]>;

/** A project whose fixture holds the script as `tool`, and a file `f`. */
export function withScript(script: string): TempProject {
  return new TempProject({ ...QUICK, "fx/f": "b\na\n", "fx/tool": `#!/bin/sh\n${script}\n` });
}

/** What the sweep of one script found. */
export interface Judged {
  points: number;
  /** The distinct `fault:kind` pairs, sorted. */
  found: string[];
  messages: string[];
  notes: string[];
}

function judgedFrom({ status, problems, notes = [] }: TestReport): Judged {
  const messages = problems.map(({ message }) => message);
  const points = notes[0]?.match(/^swept (\d+) point/) ?? assert.fail(`not swept: ${messages.join("\n")}`);
  const found = messages.map((message) => {
    const [, kind, fault] = message.match(/--only '?(\w+):(\w+):/) ?? assert.fail(message);
    return `${fault}:${kind}`;
  });
  assert.equal(status, found.length > 0 ? "failed" : "passed");
  return { points: Number(points[1]), found: [...new Set(found)].sort(), messages, notes: notes.slice(1) };
}

/** Sweeps each script beside a file `f`. They are tests of one suite, so that the CLI starts only once. */
export async function sweepScripts(scripts: [faults: string, script: string][]): Promise<Judged[]> {
  const tests = scripts.map(([faults, script], index) => [
    `test_${index}.toml`,
    `steps = [
      { write = "f", content = "b\\na\\n" },
      { write = "tool", content = ${JSON.stringify(`${script}\n`)} },
      { argv = ["/bin/sh", "tool"], faults = ${JSON.stringify(faults.split(","))} },
    ]`,
  ]);
  const config = `${QUICK["badguys/config.toml"]}suite.workdir = "scratch"\n`;
  using project = new TempProject(suite(config, Object.fromEntries(tests)));
  const report = await project.report();
  return scripts.map((_, index) => judgedFrom(report.test(`test_${index}`)));
}

/** Declares a test with a step for each case. Its words must be in a finding, or with `alsoInNotes` may be in a note. */
export function testJudging(cases: JudgingCases, { alsoInNotes = false } = {}): void {
  Deno.test("judging", ON_LINUX, async (t) => {
    const results = await sweepScripts(Object.values(cases).map(([faults, script]) => [faults, script]));

    for (const [index, [name, [, , found, words]]] of Object.entries(cases).entries()) {
      await t.step(name, () => {
        const swept = results[index];
        assert.deepEqual(swept.found, found, swept.messages.join("\n"));
        assert.ok(swept.points > 0);
        if (words) assertHas([...swept.messages, ...alsoInNotes ? swept.notes : []].join("\n"), words);
      });
    }
  });
}
