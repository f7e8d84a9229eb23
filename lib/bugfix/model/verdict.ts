import { clip } from "../../base/text.ts";
import { gistOf } from "./message.ts";
import { failuresOf, idOf, isStepOf, type TestCase, type TestRun } from "./test_case.ts";

/** Whether a test lies in the file or package that `whole` stands for. */
function liesIn(test: TestCase, whole: TestCase): boolean {
  if (whole.unit) return whole.unit === "*" || whole.unit === test.unit;
  return [whole.file, ""].includes(test.file);
}

/** What replaced a test that is gone from the report: its steps, or the tests of a file that now loads. */
function successorsOf(test: TestCase, before: TestRun, after: TestRun): TestCase[] {
  const didNotRun = (other: TestCase): boolean => (before.get(idOf(other))?.status ?? "skipped") === "skipped";

  return [...after.values()].filter((other) =>
    test.isWholeFile ? didNotRun(other) && liesIn(other, test) : isStepOf(other, test)
  );
}

/** What a later run says of a test. */
export function statusAfter(test: TestCase, before: TestRun, after: TestRun): TestCase["status"] | "missing" {
  const same = after.get(idOf(test));
  if (same) return same.status;

  const statuses = new Set(successorsOf(test, before, after).map(({ status }) => status));

  // A file that loads again may well bring further bugs to light.
  const order = test.isWholeFile ? ["passed", "failed", "skipped"] as const : ["failed", "passed", "skipped"] as const;
  return order.find((status) => statuses.has(status)) ?? "missing";
}

/** A few names, and how many more there are. */
export function someOf(names: readonly string[]): string {
  return names.slice(0, 5).join(", ") + (names.length > 5 ? ` and ${names.length - 5} more` : "");
}

/** The reason to reject a fix because of its own test, if there is one. */
export function objectionTo(target: TestCase, before: TestRun, after: TestRun): string | undefined {
  const status = statusAfter(target, before, after);
  if (status === "passed") return undefined;

  const said = (test?: TestCase): string => test ? `: ${clip(gistOf(test.message), 300)}` : "";
  if (status === "failed") return `the test still fails${said(after.get(idOf(target)))}`;

  const unloadable = failuresOf(after).find((test) => test.isWholeFile && liesIn(target, test));
  return `the test did not pass: it is now ${status}${said(unloadable)}`;
}

/** A test that a fix has left worse off. */
interface Harm {
  test: TestCase;
  /** Absent for a test that came with the fix. */
  was?: TestCase["status"];
  now: TestCase["status"] | "missing";
}

/** The tests that stopped passing. A failing test that stops running counts too: it would look like one bug fewer. */
export function harmsIn(before: TestRun, after: TestRun): Harm[] {
  const harms = [...before.values()].flatMap((test): Harm[] => {
    const now = statusAfter(test, before, after);
    const isFine = now === "passed" || now === test.status || test.status === "skipped";
    return isFine ? [] : [{ test: after.get(idOf(test)) ?? test, was: test.status, now }];
  });

  // A failure may be new to the report because the one that hid it is mended. Any other came with the fix.
  const hiders = [...before.values()].filter(({ status }) => status === "failed");
  const wasHidden = (test: TestCase): boolean =>
    hiders.some((hider) => hider.isWholeFile ? liesIn(test, hider) : isStepOf(test, hider));
  const added = failuresOf(after).filter((test) => !before.has(idOf(test)) && !wasHidden(test));

  return [...harms, ...added.map((test): Harm => ({ test, now: "failed" }))];
}

/** Some harms in words. */
export function describeHarms(harms: readonly Harm[]): string {
  const list = harms.map(({ test, was, now }) =>
    `${test.name} (${was ? `${was} before, now ${now}` : "new, and fails"})`
  );
  const failed = harms.find(({ now }) => now === "failed")?.test;
  const example = failed ? `\n${failed.name} says: ${clip(failed.message.split("\n")[0], 300)}` : "";
  return `the fix broke other tests: ${someOf(list)}${example}`;
}
