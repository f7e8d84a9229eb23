import { dirname } from "node:path";
import { reasonOf } from "../base/errors.ts";
import { TestFailure } from "../base/problem.ts";
import { insideFence } from "../fence/own_work.ts";
import type { ParsedStep } from "../model/plan.ts";
import type { StepContext } from "./context.ts";

/** Writes a file, and the folders above it. */
export function runWrite(test: StepContext, { write, content, mode }: ParsedStep<"write">): void {
  test.record.note(`write ${write}`);
  const path = test.resolve(write);
  const bytes = typeof content === "string" ? new TextEncoder().encode(content) : content;
  try {
    insideFence(() => {
      Deno.mkdirSync(dirname(path), { recursive: true });
      Deno.writeFileSync(path, bytes, { mode });
    });
  } catch (error) {
    const summary = `cannot write ${write}: ${reasonOf(error)}`;
    throw new TestFailure({ kind: "error", summary, fix: "correct the path, or what an earlier step put there" });
  }
}
