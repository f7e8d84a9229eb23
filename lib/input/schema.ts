import { isTable } from "../base/data.ts";
import { attempt } from "../base/files.ts";
import { nearest, suggest } from "../base/suggest.ts";
import * as z from "../deps/zod.ts";

/** How a language spells keys. Schemas are written once, in camelCase, and always produce camelCase. */
export interface Dialect {
  name: "toml" | "typescript";
  key(name: string): string;
}

/** Keys in snake_case. */
export const TOML: Dialect = { name: "toml", key: (name) => name.replace(/[A-Z]/g, (c) => `_${c.toLowerCase()}`) };

/** Keys in camelCase. */
export const TYPESCRIPT: Dialect = { name: "typescript", key: (name) => name };

/** What one of our own checks has to say about a value. */
interface Complaint {
  what: string;
  fix: string;
  /** The first key that the table does not have, if that is what is wrong. */
  unknownKey?: string;
  /** Whether an unknown key looks like a misspelling of a valid one. */
  isMisspelling?: boolean;
}

/** A zod issue has room for one string, so a complaint travels through zod as JSON. */
function toMessage(complaint: Complaint): string {
  return JSON.stringify(complaint);
}

/** The message to give zod for a check of our own. */
export function complaint(what: string, fix: string): string {
  return toMessage({ what, fix });
}

/** The complaint that an issue carries. Undefined for the issues that zod words itself. */
export function complaintIn(issue: z.core.$ZodIssue): Complaint | undefined {
  return attempt(() => JSON.parse(issue.message) as Complaint);
}

/** Returns the fix for a key that is valid, but belongs somewhere else. */
type MisplacedKeyFix = (key: string) => string | undefined;

function unknownKeys(keys: readonly string[], known: readonly string[], fixForMisplaced?: MisplacedKeyFix): string {
  const names = keys.map((key) => `"${key}"`).join(", ");
  const fixes = new Set(keys.map((key) => fixForMisplaced?.(key) ?? suggest(key, known)));
  return toMessage({
    what: `unknown key${keys.length > 1 ? "s" : ""} ${names}`,
    fix: [...fixes].join("; ").replaceAll("?;", "?"),
    unknownKey: keys[0],
    isMisspelling: keys.some((key) => fixForMisplaced?.(key) === undefined && nearest(key, known) !== undefined),
  });
}

const LEFT_OUT = new WeakSet<object>();

/** An optional key that exists only if `isAllowed`. Otherwise `table` refuses it as an unknown key. */
export function onlyIf<T>(isAllowed: boolean, schema: z.ZodType<T, unknown>): z.ZodOptional<z.ZodType<T, unknown>> {
  const optional = schema.optional();
  if (!isAllowed) LEFT_OUT.add(optional);
  return optional;
}

/** A table that refuses unknown keys, naming the nearest valid one. */
export function table<Shape extends z.ZodRawShape>(
  dialect: Dialect,
  shape: Shape,
  fixForMisplaced?: MisplacedKeyFix,
): z.ZodType<z.output<z.ZodObject<Shape>>, unknown> {
  const keys = Object.keys(shape).filter((name) => !LEFT_OUT.has(shape[name]));
  const names = new Map(keys.map((name) => [dialect.key(name), name]));
  const spelled = z.strictObject(Object.fromEntries([...names].map(([key, name]) => [key, shape[name]])), {
    error: (issue) =>
      issue.code === "unrecognized_keys" ? unknownKeys(issue.keys, [...names.keys()], fixForMisplaced) : undefined,
  });
  const renamed = dialect === TYPESCRIPT ? spelled : spelled.transform((value) => {
    const result: Record<string, unknown> = {};
    for (const key in value) result[names.get(key)!] = value[key];
    return result;
  });
  return renamed as unknown as z.ZodType<z.output<z.ZodObject<Shape>>, unknown>;
}

/** A type without `readonly`, which a schema cannot express. */
type Writable<T> = T extends RegExp | Uint8Array | ((...args: never[]) => unknown) ? T
  : T extends object ? { -readonly [Key in keyof T]: Writable<T[Key]> }
  : T;

type IsSame<Left, Right> = [Left] extends [Right] ? [Right] extends [Left] ? true : false : false;

/** What `Shape` must be to agree with `T`: the same keys, each with the same type. */
type Agreeing<Shape, T> =
  & {
    [Key in keyof Required<T>]: Key extends keyof Shape
      ? IsSame<Writable<z.output<Shape[Key]>>, Writable<T[Key]>> extends true ? unknown
      : { "the interface has another type": T[Key] }
      : { "the schema lacks this key": Key };
  }
  & { [Key in Exclude<keyof Shape, keyof T>]: { "the interface lacks this key": Key } };

type TableMaker<T> = <Shape extends z.ZodRawShape>(
  dialect: Dialect,
  shape: Shape & NoInfer<Agreeing<Shape, T>>,
  fixForMisplaced?: MisplacedKeyFix,
) => z.ZodType<T, unknown>;

/**
 * Like `table`, for data that also has an interface. It compiles only while the two agree in every key and type.
 *
 * ```ts
 * const stub = tableOf<Stub>()(TOML, { rc: exitCode.optional() });
 * ```
 */
export function tableOf<T>(): TableMaker<T> {
  return table as TableMaker<T>;
}

/** The schema of each field of `T`. */
export type Fields<T> = { [Key in keyof Required<T>]: z.ZodType<T[Key], unknown> };

/** Holds a group of fields against their interface as `tableOf` does, so that several tables can share them. */
export function fieldsOf<T>(): <Shape extends z.ZodRawShape>(shape: Shape & NoInfer<Agreeing<Shape, T>>) => Fields<T> {
  return (shape) => shape as unknown as Fields<T>;
}

const CHECKS_BEFORE_COMPILING = 40;
let checks = 0;

/** `safeParse`. zod compiles a parser for each table that it meets, which pays only in a large suite. */
export function check<T>(schema: z.ZodType<T, unknown>, value: unknown): z.ZodSafeParseResult<T> {
  return schema.safeParse(value, ++checks < CHECKS_BEFORE_COMPILING ? { jitless: true } : undefined);
}

/** Any JSON value. */
export const json: z.ZodType<unknown, unknown> = z.json();

/** The alternatives behind each `tableByKey` schema, from which JSON Schemas are made. */
export const ALTERNATIVES: WeakMap<object, () => z.ZodType[]> = new WeakMap();

function whyNoTableFits(noun: string, present: readonly string[], keys: readonly string[]): string {
  const found = keys.filter((key) => present.includes(key));
  if (found.length > 1) {
    return complaint(`one ${noun} cannot have both ${found.join(" and ")}`, `split it into two ${noun}s`);
  }

  const typo = present.find((key) => nearest(key, keys) !== undefined);
  if (typo !== undefined) return unknownKeys([typo], keys);

  return complaint(`this is not a ${noun}`, `make it a table with one of these keys: ${keys.join(", ")}`);
}

/** One of several tables, told apart by the key that only it has. Each is built when first needed. */
export function tableByKey<T>(
  dialect: Dialect,
  noun: string,
  tables: Record<string, () => z.ZodType<T, unknown>>,
): z.ZodType<T, unknown> {
  const built = new Map<string, z.ZodType<T, unknown>>();
  const names = Object.keys(tables);
  const keys = names.map(dialect.key);
  const schemaFor = (name: string): z.ZodType<T, unknown> => {
    if (!built.has(name)) built.set(name, tables[name]());
    return built.get(name)!;
  };

  const input = z.unknown();
  ALTERNATIVES.set(input, () => names.map(schemaFor));
  return input.transform((value, context) => {
    const present = isTable(value) ? Object.keys(value) : [];
    const found = keys.filter((key) => present.includes(key));
    if (found.length === 1) {
      const result = check(schemaFor(names[keys.indexOf(found[0])]), value);
      if (result.success) return result.data;
      context.issues.push(...result.error.issues as z.core.$ZodRawIssue[]);
      return z.NEVER;
    }
    const message = whyNoTableFits(noun, present, keys);
    context.issues.push({ code: "custom", message, input: value });
    return z.NEVER;
  });
}

/** Text that a program can be given: the system cannot pass a NUL. */
export const argument: z.ZodString = z.string().refine(
  (text) => !text.includes("\0"),
  complaint("holds a NUL character", "remove it; arguments, paths and variables cannot carry one"),
);

/** An `argument` that is not empty. */
export const word: z.ZodString = argument.min(1, complaint("is empty", "give it a value, or remove it"));

/** A program and its arguments. */
export const argv: z.ZodType<string[], unknown> = z.array(argument, {
  error: (issue) =>
    typeof issue.input === "string"
      ? complaint("is one string, but no shell is involved", `write a list of words, such as ["git", "status"]`)
      : undefined,
}).refine((words) => Boolean(words[0]), complaint("names no program", `write a list such as ["git", "status"]`));

/** A length of time above zero. */
export const seconds: z.ZodNumber = z.number().positive();

/** The name of an environment variable. */
export const envName: z.ZodString = z.string().regex(
  /^[^=\0]+$/,
  complaint("is not the name of a variable", "write the name alone, such as DATABASE_URL"),
);

/** A name that can stand in brackets after a test's, and in a file name. */
export const label: z.ZodString = z.string().regex(
  /^[\w.-]+$/,
  complaint("is not a valid name", "use only letters, digits, _, . and -"),
);

/** A regular expression, written as text. */
export const pattern: z.ZodString = z.string().superRefine((source, context) => {
  try {
    if (source === "") throw new Error("an empty pattern matches anything");
    if (/\[:[a-z]{4,6}:\]/.test(source)) throw new Error("has a POSIX class, where JavaScript has \\d, \\s and [a-z]");
    new RegExp(source);
  } catch (error) {
    const message = complaint((error as Error).message, "write a JavaScript regular expression, in 'single quotes'");
    context.addIssue({ code: "custom", message });
  }
});
