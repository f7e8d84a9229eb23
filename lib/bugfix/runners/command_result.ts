import { clip, indent, stripEscapes } from "../../base/text.ts";
import type { SupervisedResult } from "../../pool/supervised.ts";

/** How a command ended, as in `exit code 1`. */
export function endingOf({ code, signal }: SupervisedResult): string {
  return signal ? `signal ${signal}` : `exit code ${code}`;
}

/** The end of a command's output, for a message. */
export function endOfOutput({ stdout, stderr }: SupervisedResult): string {
  const lines = [stdout, stderr].flatMap((text) => stripEscapes(text).split("\n").filter(Boolean).slice(-12));
  return lines.length > 0 ? `\n${indent(lines.map((line) => clip(line, 300)).join("\n"), "  | ")}` : "";
}
