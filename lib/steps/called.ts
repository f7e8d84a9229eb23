import { entryAt } from "../base/files.ts";
import { TestFailure } from "../base/problem.ts";
import { suggest } from "../base/suggest.ts";
import { quote, shellLine } from "../base/text.ts";
import type { StubCall } from "../isolation/stubs.ts";
import { wordsFit } from "../model/answers.ts";
import type { ParsedStep } from "../model/plan.ts";
import type { Matcher } from "../model/step_types.ts";
import { FileContent } from "../process/capture.ts";
import { checkTally, passesOrFails } from "./checks/tally.ts";
import type { StepContext } from "./context.ts";

async function inputFits({ stdinFile }: StubCall, wanted: Matcher | undefined): Promise<boolean> {
  if (wanted === undefined) return true;
  if (!entryAt(stdinFile)) return false;

  using content = new FileContent(stdinFile);
  return await passesOrFails(wanted, content, "stdin");
}

function describeCall(name: string, { args, stdinFile }: StubCall, showsInput: boolean): string {
  const line = shellLine([name, ...args]);
  if (!showsInput || !entryAt(stdinFile)) return line;

  using content = new FileContent(stdinFile);
  return `${line} < ${quote(content.text(0, 400))}`;
}

/** Checks how often a stub was called, and with what. */
export async function runCalled(test: StepContext, step: ParsedStep<"called">): Promise<void> {
  const { called: name, with: wanted, stdin, times } = step;
  test.record.note(`called ${name}`);

  const calls = test.stubs.calls(name);
  if (!calls) {
    const { names } = test.stubs;
    const fix = names.length > 0 ? suggest(name, names) : `declare it under stubs`;
    throw new TestFailure({ kind: "error", summary: `there is no stub named "${name}"`, fix });
  }
  if (stdin !== undefined && !test.stubs.readsStdin(name)) {
    const summary = `the stub ${name} does not read its input, so stdin cannot be checked`;
    throw new TestFailure({ kind: "error", summary, fix: "give the stub reads_stdin = true" });
  }

  let matching = 0;
  for (const call of calls) {
    if (await wordsFit(call.args, wanted) && await inputFits(call, stdin)) matching++;
  }

  const all = calls.map((call) => describeCall(name, call, stdin !== undefined));
  checkTally({ event: `${name} was called`, noun: "call", filters: { with: wanted, stdin }, times, matching, all });
}
