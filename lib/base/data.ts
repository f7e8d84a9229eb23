/** Whether a value is a plain table of keys and values, as JSON and TOML have them. */
export function isTable(value: unknown): value is Record<string, unknown> {
  if (typeof value !== "object" || value === null) return false;
  const prototype = Object.getPrototypeOf(value);
  return prototype === Object.prototype || prototype === null;
}

/** The first place at which two values differ. A side is undefined where it has no such field. */
interface Difference {
  path: string[];
  left: unknown;
  right: unknown;
}

/** How to compare two pieces of JSON data. */
interface Comparison {
  /** Lets tables on the right have more keys. Lists must still have the same length. */
  subset?: boolean;
  tolerance?: number;
  ignore?: (path: readonly string[]) => boolean;
}

/** Walks two pieces of JSON data in step, and returns where they first differ. */
export function firstDifference(
  left: unknown,
  right: unknown,
  how: Comparison = {},
  path: string[] = [],
): Difference | undefined {
  if (how.ignore?.(path)) return undefined;

  let keys: Iterable<string>;
  if (Array.isArray(left) && Array.isArray(right)) {
    keys = Object.keys(left.length > right.length ? left : right);
  } else if (isTable(left) && isTable(right)) {
    keys = Object.keys(how.subset ? left : { ...left, ...right });
  } else {
    const areNumbers = typeof left === "number" && typeof right === "number";
    const areClose = areNumbers && Math.abs(left - right) <= (how.tolerance ?? 0);
    return areClose || left === right ? undefined : { path, left, right };
  }

  // Own fields only, since data may have a key such as "constructor".
  const field = (value: object, key: string): unknown => Object.getOwnPropertyDescriptor(value, key)?.value;
  for (const key of keys) {
    const difference = firstDifference(field(left, key), field(right, key), how, [...path, key]);
    if (difference) return difference;
  }
  return undefined;
}

/** Whether `whole` has everything that `part` has. */
export function hasSubset(whole: unknown, part: unknown): boolean {
  return firstDifference(part, whole, { subset: true }) === undefined;
}

/** A path of keys as it is written in messages, such as `enemies[0].hp`. */
export function fieldName(path: readonly string[]): string {
  return path.map((key, index) => /^\d+$/.test(key) ? `[${key}]` : index === 0 ? key : `.${key}`).join("");
}
