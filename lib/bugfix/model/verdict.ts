import { idOf, isStepOf, type TestCase, type TestRun } from "./test_case.ts";

/** What replaced a test that is gone from the report: its steps, or the tests of a file that now loads. */
function successorsOf(test: TestCase, before: TestRun, after: TestRun): TestCase[] {
  return [...after.values()].filter((other) =>
    test.isWholeFile ? !before.has(idOf(other)) && [test.file, ""].includes(other.file) : isStepOf(other, test)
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

/** The reason to reject a fix for `target`, if there is one. */
export function objectionTo(target: TestCase, before: TestRun, after: TestRun): string | undefined {
  const status = statusAfter(target, before, after);
  if (status === "failed") return "the test still fails";
  if (status !== "passed") return `the test did not pass: it is now ${status}`;

  const harmed = [...before.values()].flatMap((test) => {
    const now = statusAfter(test, before, after);

    // A failing test that stops running would look like one bug fewer.
    const isFine = now === "passed" || now === test.status || test.status === "skipped";
    return isFine ? [] : [`${test.name} (${test.status} before, now ${now})`];
  });
  return harmed.length > 0 ? `the fix broke other tests: ${someOf(harmed)}` : undefined;
}
