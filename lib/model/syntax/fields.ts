// What the syntax of one kind of step is made of.
import * as z from "../../deps/zod.ts";
import {
  complaint,
  type Dialect,
  type Fields,
  fieldsOf,
  pattern,
  seconds,
  tableOf,
  TYPESCRIPT,
  word,
} from "../../input/schema.ts";
import { UNCHECKED_EXIT_CODE } from "../comparison.ts";
import { BUILT_IN_PLACEHOLDERS } from "../late_values.ts";
import { matcherSchema } from "../matcher_schema.ts";
import type { ChangesTable, Expectations, Matcher, Step } from "../step_types.ts";

/** The place in which a step stands. */
export interface SyntaxContext {
  dialect: Dialect;
  /** Steps that follow a fault, or stand in a set-up file, can neither be swept nor take snapshots. */
  isAfterFault: boolean;
  /** The schema of such a step. */
  stepAfterFault(): z.ZodType<Step, unknown>;
}

/** How one kind of step is written. */
export interface StepSyntax<Written> {
  /** The key that only this kind has. */
  key: keyof Written & string;
  schema(context: SyntaxContext): z.ZodType<Written, unknown>;
  isTypeScriptOnly?: boolean;
  isOnlyAfterFault?: boolean;
  /** Keys that name a command or a path, which a missing value must never get into. */
  placeKeys?: readonly (keyof Written)[];
  /** Keys whose value is a number or a flag, so that a placeholder there keeps its variable's type. */
  typedKeys?: readonly (keyof Written)[];
  /** Keys that hold JSON, in which every value keeps its type. */
  jsonKeys?: readonly (keyof Written)[];
  /** Whether unchecked data is surely meant as such a step. Left out where ordinary data may look the same. */
  resembles?(data: Record<string, unknown>): boolean;
}

const SIGNALS = "HUP INT QUIT ILL TRAP ABRT BUS FPE KILL USR1 SEGV USR2 PIPE ALRM TERM XCPU XFSZ SYS"
  .split(" ").map((name) => `SIG${name}`);

/** The name that any step may have. */
export const name: z.ZodOptional<z.ZodString> = word.optional();

/** A step's own time limit. */
export const timeoutSeconds: z.ZodOptional<z.ZodNumber> = seconds.optional();

/** A name that can stand in a placeholder. */
export const placeholderName: z.ZodString = z.string().regex(
  /^[A-Za-z_][\w-]*$/,
  complaint("is not a valid name", "start with a letter, and use only letters, digits, _ and -"),
);

/** The name of a signal. */
export const signal: z.ZodType<string, unknown> = z.enum(SIGNALS);

/** An exit code. */
export const exitCode: z.ZodType<number, unknown> = z.int().min(0).max(255);

/** The permission bits of a file. A larger number is a decimal such as 755 that was meant as octal. */
export const fileMode: z.ZodType<number, unknown> = z.int().min(0).max(
  0o777,
  complaint("is not a file mode", "write it in octal, such as 0o755"),
);

/** A path that is refused if it needs a shell. Otherwise a check that `~/.toolrc` is absent would always pass. */
export function literalPath(dialect: Dialect): z.ZodType<string, unknown> {
  return word.refine(
    (path) => !/^(?:~(?:\/|$)|\$[{A-Za-z_])/.test(path),
    complaint(
      "starts with ~ or a variable, but no shell expands it",
      `write {{home}} for ~, or use a shell step; for a file of that very name, put ./ in front`,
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

/** A matcher, which may take a snapshot where that is allowed. */
export function contentMatcher({ dialect, isAfterFault }: SyntaxContext): z.ZodType<Matcher, unknown> {
  return matcherSchema(dialect, { snapshots: !isAfterFault });
}

/** A matcher that never takes a snapshot. */
export function plainMatcher({ dialect }: SyntaxContext): z.ZodType<Matcher, unknown> {
  return matcherSchema(dialect, { snapshots: false });
}

function changesSchema({ dialect }: SyntaxContext): z.ZodType<Expectations["changes"], unknown> {
  const glob = word.refine(
    (path) => !/^(?:[/~!\ufdd0]|\.\.(?:\/|$))/.test(path),
    complaint("is not a path within scratch", `write it relative to scratch, such as "out/*.log"`),
  );
  const globs = z.array(glob).optional();
  const lists = tableOf<ChangesTable>()(dialect, { created: globs, modified: globs, deleted: globs, ignore: globs });
  return z.union([z.literal("none"), lists]).optional();
}

function captureSchema({ dialect }: SyntaxContext): z.ZodType<Expectations["capture"], unknown> {
  const name = placeholderName.refine(
    (given) => !(BUILT_IN_PLACEHOLDERS as readonly string[]).includes(given),
    complaint("is the name of a built-in placeholder", "rename it"),
  );
  return z.record(name, dialect === TYPESCRIPT ? z.union([pattern, z.instanceof(RegExp)]) : pattern).optional();
}

/** The checks on a command that has ended. */
export function expectationFields(context: SyntaxContext): Fields<Expectations> {
  const matcher = contentMatcher(context).optional();
  // What follows a fault is never compared between targets.
  const anyCode = z.literal("any").refine(
    () => !context.isAfterFault,
    complaint(UNCHECKED_EXIT_CODE.what, "name the codes that may come after a fault"),
  );
  return fieldsOf<Expectations>()({
    expectRc: z.union([exitCode, z.array(exitCode).min(1), anyCode]).optional(),
    expectSignal: signal.optional(),
    stdout: matcher,
    stderr: matcher,
    output: matcher,
    screen: matcher,
    changes: changesSchema(context),
    capture: captureSchema(context),
    actionable: z.boolean().optional(),
  });
}

/** The complaint about a step that expects both an exit code and a signal, or its streams both merged and apart. */
export function endingConflict(step: Expectations, { key }: Dialect): string | undefined {
  const stream = (["stdout", "stderr"] as const).find((name) => step[name] !== undefined);
  if (stream && step.output !== undefined) {
    return complaint(`has both output and ${stream}`, "keep one: for output, the two streams share one pipe");
  }
  if (step.expectRc === undefined || step.expectSignal === undefined) return undefined;
  return complaint(`has both ${key("expectRc")} and ${key("expectSignal")}`, "keep one: a command ends in one way");
}

/** Turns a function that returns a complaint, or nothing, into a check for `superRefine`. */
export function refusing<T>(findFault: (value: T) => string | undefined): (value: T, context: z.RefinementCtx) => void {
  return (value, context) => {
    const message = findFault(value);
    if (message) context.addIssue({ code: "custom", message });
  };
}
