// Turns whatever was thrown into the reason for a failure.
import { messageOf, Refusal } from "../base/errors.ts";
import { type Problem, TestFailure } from "../base/problem.ts";
import { shortageIn } from "../base/shortage.ts";
import { clip, stripEscapes } from "../base/text.ts";

const OWN_CODE = new URL("..", import.meta.url).href;
const TEST_CODE = "test code";

/** The frames of a stack that are the test's, not badguys's or the runtime's. */
function framesOf(error: unknown): string[] {
  const lines = error instanceof Error ? stripEscapes(error.stack ?? "").split("\n") : [];
  const frames = lines.filter((line) => /^\s+at .*file:/.test(line) && !line.includes(OWN_CODE));
  return [...new Set(frames)].slice(0, 8).map((line) => line.trim());
}

/** What lies behind an error that only wraps others. */
function causesOf(error: unknown): string[] {
  const causes: unknown[] = error instanceof AggregateError ? error.errors : [];
  const cause = error instanceof Error ? error.cause : undefined;
  return [...causes, ...cause === undefined ? [] : [cause]].slice(0, 5)
    .map((inner) => `caused by: ${clip(stripEscapes(messageOf(inner)), 500)}`);
}

/** Anything thrown, as the reason for a failure. `origin` names the code that threw it. */
export function problemFrom(error: unknown, origin: string = TEST_CODE): Problem {
  if (error instanceof TestFailure) return error.problem;
  if (error instanceof Refusal) {
    const [summary, ...rest] = error.message.split("\n");
    return { kind: "error", summary, details: rest.join("\n"), fix: error.fix };
  }
  // From another copy of the class, as when a test imports testutil from the npm package.
  if (error instanceof Error && "problem" in error && /^(?:TestFailure|Prohibited)/.test(error.name)) {
    return error.problem as Problem;
  }
  // Deno's own hint is a flag, which badguys does not have.
  if (error instanceof Deno.errors.NotCapable) {
    return {
      kind: "error",
      summary: `${origin} threw NotCapable: ${error.message.replace(/, (?:run again|specify) .*/s, "")}`,
      details: framesOf(error).join("\n"),
      fix: "test code has no network, no FFI and no way into /proc or /dev; use a command, such as curl or cat",
    };
  }
  const shortage = framesOf(error).length === 0 && error instanceof Error ? shortageIn(error.message) : undefined;
  if (shortage) return { kind: "error", summary: shortage.message, details: messageOf(error), fix: shortage.fix };

  const isAssertion = error instanceof Error && error.name === "AssertionError";
  const [first, ...rest] = clip(stripEscapes(messageOf(error)).trim(), 4000).split("\n");
  return {
    kind: isAssertion ? "assertion" : "error",
    summary: isAssertion ? first : `${origin} threw ${error instanceof Error ? `${error.name}: ` : ""}${first}`,
    details: [...rest, ...causesOf(error), ...framesOf(error)].join("\n").trim(),
    fix: isAssertion
      ? "if the tool is right, change the assertion; otherwise this is a bug in the tool"
      : "mend what the error names, in the test or in the tool",
    // A function step checks by throwing.
    isFailedCheck: !isAssertion && origin === TEST_CODE ? true : undefined,
  };
}
