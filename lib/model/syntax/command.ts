import { isTable } from "../../base/data.ts";
import * as z from "../../deps/zod.ts";
import { argv, complaint, type Dialect, label, onlyIf, tableOf, word } from "../../input/schema.ts";
import { dataSchema, envSchema } from "../../safety/schema.ts";
import { FAULTS, FINDING_KINDS } from "../faults.ts";
import type { CmdStep, Matcher, ReadyTable } from "../step_types.ts";
import {
  endingConflict,
  expectationFields,
  name,
  plainMatcher,
  refusing,
  type StepSyntax,
  type SyntaxContext,
  timeoutSeconds,
} from "./fields.ts";

/** Whether `ready` asks only for what empty output has. */
function holdsAtOnce(ready: unknown): boolean {
  return isTable(ready) &&
    Object.entries(ready).every(([key, value]) =>
      value === undefined || key === "notContains" || (key === "equals" && value === "") || holdsAtOnce(value)
    );
}

function backgroundConflict(step: CmdStep, checks: readonly string[], { key }: Dialect): string | undefined {
  if (step.background === undefined) {
    return step.ready === undefined ? undefined : complaint("has ready, but no background", `add background = "an_id"`);
  }

  const misplaced = checks.find((check) => step[check as keyof CmdStep] !== undefined);
  if (misplaced) return complaint(`a background step cannot have ${key(misplaced)}`, "move it to the stop step");
  if (step.faults) return complaint("a background step cannot have faults", "sweep a command that runs to its end");

  if (step.timeoutSeconds !== undefined && step.ready === undefined) {
    return complaint(`has ${key("timeoutSeconds")}, but no ready to wait for`, "add ready, or remove the timeout");
  }
  if (step.ready !== undefined && holdsAtOnce(step.ready)) {
    return complaint("ready holds before the command has printed anything", "wait for text that it prints, or a path");
  }
  return undefined;
}

function sweepConflict(step: CmdStep, { key }: Dialect): string | undefined {
  if (!step.faults) {
    const stray = (["accept", "afterFault"] as const).find((name) => step[name] !== undefined);
    return stray && complaint(`has ${key(stray)}, but no faults`, `add faults, such as ["disk"]`);
  }

  const expectsSuccess = step.expectSignal === undefined && [step.expectRc ?? 0].flat().every((code) => code === 0);
  if (expectsSuccess) return undefined;
  return complaint(
    "a step with faults must succeed when none is injected",
    `remove ${key("expectRc")}, or sweep another step`,
  );
}

function readySchema(context: SyntaxContext): z.ZodType<Matcher | ReadyTable, unknown> {
  const matcher = plainMatcher(context);
  const signs = tableOf<ReadyTable>()(context.dialect, {
    path: word.optional(),
    stdout: matcher.optional(),
    stderr: matcher.optional(),
  }).refine((given) => Object.values(given).some(Boolean), complaint("waits for nothing", "give a path or a matcher"));
  return z.union([matcher, signs]);
}

/** The syntax of a step that runs a program. */
export const commandSyntax: StepSyntax<CmdStep> = {
  key: "argv",
  placeKeys: ["argv", "cwd"],
  typedKeys: ["expectRc", "timeoutSeconds", "actionable"],
  resembles: (data) => Array.isArray(data.argv),

  schema(context) {
    const { dialect } = context;
    const checks = expectationFields(context);
    const canBeSwept = !context.isAfterFault;
    return tableOf<CmdStep>()(dialect, {
      name,
      argv,
      cwd: word.optional(),
      env: envSchema.optional(),
      stdin: dataSchema(dialect).optional(),
      timeoutSeconds,
      ...checks,
      background: label.optional(),
      ready: readySchema(context).optional(),
      faults: onlyIf(canBeSwept, z.array(z.enum(FAULTS)).min(1)),
      accept: onlyIf(canBeSwept, z.array(z.enum(FINDING_KINDS))),
      afterFault: onlyIf(canBeSwept, z.array(z.lazy(context.stepAfterFault))),
    }).superRefine(refusing((step) =>
      endingConflict(step, dialect) ??
        backgroundConflict(step, Object.keys(checks), dialect) ??
        sweepConflict(step, dialect)
    ));
  },
};
