/** A number, or its digits as text if it is an integer that a double would round, such as a 64-bit hash. */
export function exactNumber(source: string): number | string {
  const value = Number(source);
  return !Number.isFinite(value) || (/^-?\d{16,}$/.test(source) && String(value) !== source) ? source : value;
}

/** Parses JSON for a comparison, in which two different integers must never read as one. */
export function parseExactly(text: string): unknown {
  if (!/\d{16}/.test(text)) return JSON.parse(text);
  return JSON.parse(
    text,
    (_key, value, context?: { source?: string }) =>
      typeof value === "number" && context?.source ? exactNumber(context.source) : value,
  );
}
