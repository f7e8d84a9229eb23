import { isTable } from "../base/data.ts";
import * as z from "../deps/zod.ts";
import {
  argument,
  argv,
  complaint,
  type Dialect,
  label,
  seconds,
  table,
  tableByKey,
  TYPESCRIPT,
  word,
} from "../input/schema.ts";
import { dataSchema, envSchema } from "../safety/schema.ts";
import { matcherSchema } from "./matcher_schema.ts";
import { type CmdStep, type Expectations, FAULTS, FINDING_KINDS, type FuncStep, type Step } from "./types.ts";

const SIGNALS = "HUP INT QUIT ILL TRAP ABRT BUS FPE KILL USR1 SEGV USR2 PIPE ALRM TERM XCPU XFSZ SYS"
  .split(" ").map((name) => `SIG${name}`);
const EXPECTATIONS = ["expectRc", "expectSignal", "stdout", "stderr", "actionable"] as const;

/** An exit code. */
export const exitCode: z.ZodType<number, unknown> = z.int().min(0).max(255);

/** For the steps that would pass with a path that nothing expanded: `~/.toolrc` is always absent, and can be written. */
function literalPath(dialect: Dialect): z.ZodType<string, unknown> {
  return word.refine(
    (path) => !/^(?:~(?:\/|$)|\$[{A-Za-z_])/.test(path),
    complaint(
      "starts with ~ or a variable, but no shell expands it",
      `use a step argv = ["sh", "-c", "..."]; for a file of that very name, put ./ in front`,
    ),
  ).refine(
    (path) => dialect !== TYPESCRIPT || !/^\{\{\w+\}\}/.test(path),
    complaint("starts with a placeholder, which only TOML has", "use ctx, as in `${ctx.scratch}/file`"),
  );
}

/** A function from test code. */
export function functionSchema<T>(): z.ZodType<T, unknown> {
  return z.custom<T>((value) => typeof value === "function", complaint("is not a function", "write it as a function"));
}

/** Whether `ready` asks only for what empty output has. */
function holdsAtOnce(ready: unknown): boolean {
  return isTable(ready) &&
    Object.entries(ready).every(([key, value]) =>
      value === undefined || key === "notContains" || (key === "equals" && value === "") || holdsAtOnce(value)
    );
}

/** The first pair of keys that cannot stand together in a step, with the fix. */
function conflictIn(step: Partial<CmdStep> & Expectations, dialect: Dialect): string | undefined {
  const { key } = dialect;
  if (step.expectRc !== undefined && step.expectSignal !== undefined) {
    return complaint(`has both ${key("expectRc")} and ${key("expectSignal")}`, "keep one: a command ends in one way");
  }
  if (step.background !== undefined) {
    const misplaced = EXPECTATIONS.find((name) => step[name] !== undefined);
    if (misplaced) return complaint(`a background step cannot have ${key(misplaced)}`, "move it to the stop step");
    if (step.faults) return complaint("a background step cannot have faults", "sweep a command that runs to its end");
    if (step.timeoutSeconds !== undefined && step.ready === undefined) {
      return complaint(`has ${key("timeoutSeconds")}, but no ready to wait for`, "add ready, or remove the timeout");
    }
    if (step.ready !== undefined && holdsAtOnce(step.ready)) {
      return complaint(
        "ready holds before the command has printed anything",
        "wait for text that it prints, or a path",
      );
    }
  } else if (step.ready !== undefined) return complaint("has ready, but no background", `add background = "an_id"`);
  if (!step.faults) {
    const stray = (["accept", "afterFault"] as const).find((name) => step[name] !== undefined);
    return stray && complaint(`has ${key(stray)}, but no faults`, `add faults, such as ["disk"]`);
  }
  return step.expectSignal !== undefined || ![step.expectRc ?? 0].flat().every((code) => code === 0)
    ? complaint(
      "a step with faults must succeed when none is injected",
      `remove ${key("expectRc")}, or sweep another step`,
    )
    : undefined;
}

/** One step, in either language. The steps that follow a fault cannot themselves be swept or take snapshots. */
export function stepSchema(dialect: Dialect, options = { afterFault: false }): z.ZodType<Step, unknown> {
  const name = word.optional();
  const signal = z.enum(SIGNALS).optional();
  const timeoutSeconds = seconds.optional();
  const plainMatcher = matcherSchema(dialect, { snapshots: false });
  const matcher = options.afterFault ? plainMatcher : matcherSchema(dialect, { snapshots: true });
  const expectations = {
    expectRc: z.union([exitCode, z.array(exitCode).min(1)]).optional(),
    expectSignal: signal,
    stdout: matcher.optional(),
    stderr: matcher.optional(),
    actionable: z.boolean().optional(),
  };
  const consistent = (step: unknown, context: z.RefinementCtx): void => {
    const message = conflictIn(step as CmdStep, dialect);
    if (message) context.addIssue({ code: "custom", message });
  };
  const readySigns = (): z.ZodType =>
    table(dialect, { path: word.optional(), stdout: plainMatcher.optional(), stderr: plainMatcher.optional() })
      .refine(
        (signs) => Object.values(signs).some(Boolean),
        complaint("waits for nothing", "give a path or a matcher"),
      );
  const sweep = {
    faults: z.array(z.enum(FAULTS)).min(1).optional(),
    accept: z.array(z.enum(FINDING_KINDS)).optional(),
    afterFault: z.array(z.lazy(() => stepSchema(dialect, { afterFault: true }))).optional(),
  };
  const tables: Record<string, () => z.ZodType> = {
    argv: () =>
      table(dialect, {
        name,
        argv,
        cwd: word.optional(),
        env: envSchema.optional(),
        stdin: dataSchema(dialect).optional(),
        timeoutSeconds,
        ...expectations,
        background: label.optional(),
        ready: z.union([plainMatcher, readySigns()]).optional(),
        ...options.afterFault ? {} : sweep,
      }).superRefine(consistent),
    pathExists: () => table(dialect, { name, pathExists: word }),
    pathAbsent: () => table(dialect, { name, pathAbsent: literalPath(dialect) }),
    write: () =>
      table(dialect, {
        name,
        write: literalPath(dialect),
        content: dataSchema(dialect),
        mode: modeSchema().optional(),
      }),
    file: () => table(dialect, { name, file: word, content: matcher }),
    called: () =>
      table(dialect, {
        name,
        called: word,
        with: z.union([z.array(argument), plainMatcher]).optional(),
        times: z.int().nonnegative().optional(),
      }),
    stop: () => table(dialect, { name, stop: label, signal, timeoutSeconds, ...expectations }).superRefine(consistent),
    request: () =>
      table(dialect, { name, request: z.record(z.string(), z.json()), reply: z.json().optional(), timeoutSeconds }),
  };
  if (dialect === TYPESCRIPT) tables.fn = () => table(dialect, { name, fn: functionSchema<FuncStep["fn"]>() });
  return tableByKey(dialect, "step", tables as Record<string, () => z.ZodType<Step, unknown>>);
}

/** Above 0o777 lies the decimal 755 that was meant as octal. */
function modeSchema(): z.ZodType<number, unknown> {
  return z.int().min(0).max(0o777, complaint("is not a file mode", "write it in octal, such as 0o755"));
}
