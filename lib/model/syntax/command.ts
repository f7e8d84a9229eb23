import { isTable } from "../../base/data.ts";
import * as z from "../../deps/zod.ts";
import {
  argv,
  complaint,
  type Dialect,
  type Fields,
  fieldsOf,
  label,
  onlyIf,
  table,
  tableOf,
  word,
} from "../../input/schema.ts";
import { dataSchema, envSchema } from "../../safety/schema.ts";
import { type Acceptance, FAULTS, FINDING_KINDS } from "../faults.ts";
import { KEYS } from "../keys.ts";
import type { CmdStep, CommandFields, DialogTurn, Matcher, ReadyTable, ShellStep } from "../step_types.ts";
import {
  endingConflict,
  expectationFields,
  literalPath,
  name,
  plainMatcher,
  refusing,
  type StepSyntax,
  type SyntaxContext,
  timeoutSeconds,
} from "./fields.ts";

const acceptance = z.string().regex(
  new RegExp(`^(?:${FINDING_KINDS.join("|")})(?::.+)?$`),
  complaint("is not a kind of finding, an id or KIND:GLOB", `start it with one of ${FINDING_KINDS.join(", ")}`),
) as z.ZodType<Acceptance, unknown>;

/** Whether `ready` asks only for what empty output has. */
function holdsAtOnce(ready: unknown): boolean {
  return isTable(ready) &&
    Object.entries(ready).every(([key, value]) =>
      value === undefined || ["notContains", "notMatches", "ignoreCase"].includes(key) ||
      (key === "equals" && value === "") || holdsAtOnce(value)
    );
}

function backgroundConflict(step: CommandFields, checks: readonly string[], { key }: Dialect): string | undefined {
  if (step.background === undefined) {
    return step.ready === undefined ? undefined : complaint("has ready, but no background", `add background = "an_id"`);
  }

  const misplaced = checks.find((check) => step[check as keyof CommandFields] !== undefined);
  if (misplaced) {
    return complaint(`a background step cannot have ${key(misplaced)}`, "move it to the stop step, or to a wait step");
  }
  if (step.faults) return complaint("a background step cannot have faults", "sweep a command that runs to its end");

  if (step.timeoutSeconds !== undefined && step.ready === undefined) {
    return complaint(`has ${key("timeoutSeconds")}, but no ready to wait for`, "add ready, or remove the timeout");
  }
  if (step.ready !== undefined && holdsAtOnce(step.ready)) {
    return complaint("ready holds before the command has printed anything", "wait for text that it prints, or a path");
  }
  return undefined;
}

function sweepConflict(step: CommandFields, { key }: Dialect): string | undefined {
  if (!step.faults) {
    const stray = (["accept", "recover", "check", "afterFault"] as const).find((name) => step[name] !== undefined);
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

function terminalConflict(step: CommandFields, { key }: Dialect): string | undefined {
  if (step.stdin !== undefined && step.stdinFile !== undefined) {
    return complaint(`has both stdin and ${key("stdinFile")}`, "keep one");
  }
  if (step.dialog && step.tty === false) return complaint("a dialog needs a terminal", "remove tty");
  if (!step.tty && !step.dialog) {
    return step.screen === undefined ? undefined : complaint("has screen, but no terminal", "add tty = true");
  }

  const stream = (["stdout", "stderr"] as const).find((name) => step[name] !== undefined);
  return stream && complaint(`has ${stream}, but a terminal shows both streams as one`, "check output or screen");
}

function dialogSchema(context: SyntaxContext): z.ZodType<DialogTurn[], unknown> {
  const turn = tableOf<DialogTurn>()(context.dialect, {
    expect: plainMatcher(context).refine(
      (matcher) => !holdsAtOnce(matcher),
      complaint("holds before the command has printed anything", "wait for text that it prints"),
    ).optional(),
    send: z.string().optional(),
    key: z.enum(Object.keys(KEYS)).optional(),
  }).refine(
    (given) => Object.values(given).some((part) => part !== undefined),
    complaint("is empty", "give it expect, send or key"),
  );
  return z.array(turn).min(1);
}

function commandFields(context: SyntaxContext): Fields<CommandFields> {
  const { dialect } = context;
  const canBeSwept = !context.isAfterFault;
  const extent = z.int().min(2).max(1000).optional();
  return fieldsOf<CommandFields>()({
    name,
    cwd: word.optional(),
    env: envSchema.optional(),
    stdin: dataSchema(dialect).optional(),
    stdinFile: literalPath(dialect).optional(),
    tty: z.union([z.boolean(), table(dialect, { rows: extent, cols: extent })]).optional(),
    dialog: dialogSchema(context).optional(),
    timeoutSeconds,
    ...expectationFields(context),
    background: label.optional(),
    ready: readySchema(context).optional(),
    faults: onlyIf(canBeSwept, z.array(z.enum(FAULTS)).min(1)),
    accept: onlyIf(canBeSwept, z.array(acceptance)),
    recover: onlyIf(canBeSwept, word),
    check: onlyIf(canBeSwept, word),
    afterFault: onlyIf(canBeSwept, z.array(z.lazy(context.stepAfterFault))),
  });
}

function commandConflicts(context: SyntaxContext): (step: CommandFields, context: z.RefinementCtx) => void {
  const { dialect } = context;
  const checks = Object.keys(expectationFields(context));
  return refusing((step) =>
    endingConflict(step, dialect) ??
      backgroundConflict(step, checks, dialect) ??
      terminalConflict(step, dialect) ??
      sweepConflict(step, dialect)
  );
}

/** The syntax of a step that runs a program. */
export const commandSyntax: StepSyntax<CmdStep> = {
  key: "argv",
  placeKeys: ["argv", "cwd", "stdinFile"],
  typedKeys: ["expectRc", "timeoutSeconds", "actionable", "tty"],
  resembles: (data) => Array.isArray(data.argv),
  schema: (context) =>
    tableOf<CmdStep>()(context.dialect, { argv, ...commandFields(context) }).superRefine(commandConflicts(context)),
};

/** The syntax of a step that runs a script. Once parsed, it is a command like any other. */
export const shellSyntax: StepSyntax<ShellStep> = {
  key: "shell",
  placeKeys: ["shell"],
  schema: (context) =>
    tableOf<ShellStep>()(context.dialect, { shell: word, ...commandFields(context) })
      .superRefine(commandConflicts(context)),
};
