import { TestFailure } from "../base/problem.ts";
import { suggest } from "../base/suggest.ts";
import { clip, quote } from "../base/text.ts";
import { wordsFit } from "../model/answers.ts";
import type { ParsedStep } from "../model/plan.ts";
import { checkTally, passesOrFails } from "./checks/tally.ts";
import type { StepContext } from "./context.ts";

/** Checks how often a server was asked, and for what. */
export async function runRequested(test: StepContext, step: ParsedStep<"requested">): Promise<void> {
  const { requested: name, with: wanted, body, times } = step;
  test.record.note(`requested ${name}`);

  const server = test.servers.get(name);
  if (!server) {
    const fix = test.servers.size > 0 ? suggest(name, [...test.servers.keys()]) : "declare it under servers";
    throw new TestFailure({ kind: "error", summary: `there is no server named "${name}"`, fix });
  }
  await server.settle();

  let matching = 0;
  for (const request of server.requests) {
    if (await wordsFit([request.line], wanted) && await passesOrFails(body, request.body, "a body")) matching++;
  }

  const all = server.requests.map((request) =>
    clip(request.line, 300) + (request.body.size > 0 ? ` ${quote(request.body.text(0, 400))}` : "")
  );
  checkTally({
    event: `${name} was requested`,
    noun: "request",
    filters: { with: wanted, body },
    times,
    matching,
    all,
  });
}
