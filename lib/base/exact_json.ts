/**
 * A number, or text if a double would round it, as it would a 64-bit hash. The text is marked, so that it differs from
 * a string of the same digits.
 */
export function exactNumber(source: string): number | string {
  const value = Number(source);
  const isRounded = !Number.isFinite(value) || (/^-?\d{16,}$/.test(source) && String(value) !== source);
  return isRounded ? `${source} (a number)` : value;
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
