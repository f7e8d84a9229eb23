import { isTable } from "../../base/data.ts";

/** The same data with its keys as JSON and TOML spell them, and without those that are undefined. */
export function snakeCased(data: unknown): unknown {
  if (Array.isArray(data)) return data.map(snakeCased);
  if (!isTable(data)) return data;

  const defined = Object.entries(data).filter(([, value]) => value !== undefined);
  return Object.fromEntries(defined.map(([key, value]) => [snakeCase(key), snakeCased(value)]));
}

function snakeCase(key: string): string {
  return key.replace(/[A-Z]/g, (letter) => `_${letter.toLowerCase()}`);
}
