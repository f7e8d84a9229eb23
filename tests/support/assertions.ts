import assert from "node:assert/strict";
import type { Ran, TestReport } from "./project.ts";

/** Text holds every one of the substrings and patterns. */
export function assertHas(text: string, ...wanted: (string | RegExp)[]): void {
  for (const part of wanted) {
    assert.ok(typeof part === "string" ? text.includes(part) : part.test(text), `expected ${part} in:\n${text}`);
  }
}

/** A run ended with this exit code, said these things, and showed no stack trace of badguys's. */
export function assertExit(ran: Ran, code: number, ...wanted: (string | RegExp)[]): void {
  assert.equal(ran.code, code, ran.output);
  assertHas(ran.output, ...wanted);
  assert.doesNotMatch(
    ran.output,
    /internal error in badguys|\n\s+at .*\/(?:lib\/\w+\/.*\.ts|build\/selftest\/.*\.js):\d+/,
  );
}

/** A test passed. */
export function assertPassed(test: TestReport): void {
  assert.equal(test.status, "passed", JSON.stringify(test, null, 2));
}

/** A test failed with exactly these kinds of problem, whose messages say these things. */
export function assertFailed(test: TestReport, kinds: string | string[], ...wanted: (string | RegExp)[]): void {
  const shown = JSON.stringify(test, null, 2);
  assert.equal(test.status, "failed", shown);
  assert.deepEqual([...new Set(test.problems.map(({ kind }) => kind))].sort(), [kinds].flat().sort(), shown);
  assertHas(test.problems.map(({ message }) => message).join("\n"), ...wanted);
}

/**
 * Polls until something is so, ever more slowly, since a look may start a process. The limit is generous: it ends a
 * hang, and measures nothing.
 */
export async function eventually(
  what: string,
  condition: () => boolean | Promise<boolean>,
  seconds = 60,
): Promise<void> {
  const deadline = Date.now() + seconds * 1000;
  for (let pauseMs = 20; !await condition(); pauseMs = Math.min(pauseMs * 1.5, 300)) {
    assert.ok(Date.now() < deadline, `gave up waiting until ${what}`);
    await new Promise((resolve) => setTimeout(resolve, pauseMs));
  }
}
