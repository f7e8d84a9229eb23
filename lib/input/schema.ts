import { isTable } from "../base/data.ts";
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

/** Joins what is wrong to how to mend it, within the one message that a zod issue has room for. */
export const FIX_SEPARATOR = "\nfix: ";

/** The message of a custom check. */
export function complaint(what: string, fix: string): string {
  return what + FIX_SEPARATOR + fix;
}

/** Knows the fix for a key that is valid, but somewhere else. */
export type Signpost = (key: string) => string | undefined;

function unknownKeys(keys: readonly string[], known: readonly string[], signpost?: Signpost): string {
  const names = keys.map((key) => `"${key}"`).join(", ");
  const fixes = new Set(keys.map((key) => signpost?.(key) ?? suggest(key, known)));
  return complaint(`unknown key${keys.length > 1 ? "s" : ""} ${names}`, [...fixes].join("; ").replaceAll("?;", "?"));
}

/** A table that refuses unknown keys, naming the nearest valid one. */
export function table<Shape extends z.ZodRawShape>(
  dialect: Dialect,
  shape: Shape,
  signpost?: Signpost,
): z.ZodType<z.output<z.ZodObject<Shape>>, unknown> {
  const names = new Map(Object.keys(shape).map((name) => [dialect.key(name), name]));
  const spelled = z.strictObject(Object.fromEntries([...names].map(([key, name]) => [key, shape[name]])), {
    error: (issue) =>
      issue.code === "unrecognized_keys" ? unknownKeys(issue.keys, [...names.keys()], signpost) : undefined,
  });
  const renamed = dialect === TYPESCRIPT ? spelled : spelled.transform((value) => {
    const result: Record<string, unknown> = {};
    for (const key in value) result[names.get(key)!] = value[key];
    return result;
  });
  return renamed as unknown as z.ZodType<z.output<z.ZodObject<Shape>>, unknown>;
}

/** The alternatives behind each `tableByKey` schema, from which JSON Schemas are made. */
export const ALTERNATIVES: WeakMap<object, () => z.ZodType[]> = new WeakMap();

/** One of several tables, told apart by the key that only it has. Each is built when first needed. */
export function tableByKey<T>(
  dialect: Dialect,
  noun: string,
  tables: Record<string, () => z.ZodType<T, unknown>>,
): z.ZodType<T, unknown> {
  const built = new Map<string, z.ZodType<T, unknown>>();
  const names = Object.keys(tables);
  const keys = names.map(dialect.key);
  const schemaFor = (name: string): z.ZodType<T, unknown> =>
    built.get(name) ?? built.set(name, tables[name]()).get(name)!;
  const input = z.unknown();
  ALTERNATIVES.set(input, () => names.map(schemaFor));
  return input.transform((value, context) => {
    const present = isTable(value) ? Object.keys(value) : [];
    const found = keys.filter((key) => present.includes(key));
    if (found.length === 1) {
      const result = schemaFor(names[keys.indexOf(found[0])]).safeParse(value);
      if (result.success) return result.data;
      context.issues.push(...result.error.issues as z.core.$ZodRawIssue[]);
      return z.NEVER;
    }
    const typo = present.find((key) => nearest(key, keys) !== undefined);
    const message = found.length > 1
      ? complaint(`one ${noun} cannot have both ${found.join(" and ")}`, `split it into two ${noun}s`)
      : typo !== undefined
      ? unknownKeys([typo], keys)
      : complaint(`this is not a ${noun}`, `make it a table with one of these keys: ${keys.join(", ")}`);
    context.issues.push({ code: "custom", message, input: value });
    return z.NEVER;
  });
}

/** Text that a program can be given: the system cannot pass a NUL. */
export const argument: z.ZodString = z.string().refine(
  (text) => !text.includes("\0"),
  complaint("holds a NUL character", "remove it; arguments, paths and variables cannot carry one"),
);

/** Such text, not empty. */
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
