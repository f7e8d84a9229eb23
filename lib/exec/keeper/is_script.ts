/** Text, with or without a #! line. Every binary format has a zero byte near its start. */
export function isScript(path: string): boolean {
  using file = Deno.openSync(path);
  const start = new Uint8Array(256);
  return !start.subarray(0, file.readSync(start) ?? 0).includes(0);
}
