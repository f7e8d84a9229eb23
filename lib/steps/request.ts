import { fieldName, firstDifference } from "../base/data.ts";
import { TestFailure } from "../base/problem.ts";
import { quote } from "../base/text.ts";
import { mismatch } from "../model/matcher.ts";
import type { ParsedStep } from "../model/plan.ts";
import type { StepContext } from "./context.ts";
import { TargetSession } from "./session/target_session.ts";

const sessions = new WeakMap<StepContext, TargetSession>();

/** Sends the target a request and checks its reply. All such steps of one test share a session. */
export async function runRequest(
  test: StepContext,
  { request, reply, timeoutSeconds }: ParsedStep<"request">,
): Promise<void> {
  const session = sessions.get(test) ?? new TargetSession(test);
  sessions.set(test, session);
  const actual = await session.request(request, { timeoutSeconds });
  const difference = reply === undefined ? undefined : firstDifference(reply, actual, { subset: true });
  if (!difference) return;
  const field = fieldName(["reply", ...difference.path]);
  const show = (value: unknown): string => value === undefined ? `no ${field}` : `${field} = ${quote(value)}`;
  const details = `> ${quote(request, 1000)}\n< ${quote(actual, 1000)}`;
  throw new TestFailure({
    ...mismatch(`${field} is not as expected`, show(difference.left), show(difference.right), details),
    ...TargetSession.evidenceOf(session),
  });
}
