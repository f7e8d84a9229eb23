import { fieldName, firstDifference } from "../../base/data.ts";
import { TestFailure } from "../../base/problem.ts";
import { quote } from "../../base/text.ts";
import { mismatch } from "../matcher.ts";
import { TargetSession } from "./target_session.ts";
import type { Stage } from "../stage.ts";
import type { RequestStep } from "../types.ts";

const sessions = new WeakMap<Stage, TargetSession>();

/** Runs a `request` step. All those of one test share a session. */
export async function sendRequest(stage: Stage, { request, reply, timeoutSeconds }: RequestStep): Promise<void> {
  const session = sessions.get(stage) ?? new TargetSession(stage);
  sessions.set(stage, session);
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
