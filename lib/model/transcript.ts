// A transcript as a lane runs it. Its text is held one character for each byte, since neither a cram file nor a
// command's output need be UTF-8.
import { Buffer } from "node:buffer";

/** The two ways to write a transcript. */
export type TranscriptDialect = "markdown" | "cram";

/** Right below a command, such a line is part of it. A session from a web page may have a no-break space there. */
export const CONTINUATION = /^>(?:[ \t]|\xc2\xa0|$)/;

/** One command of a transcript, and what it must print. */
export interface Exchange {
  /** The line of its `$`, counted from 1. */
  line: number;
  /** With its continuation lines. */
  command: string;
  /** What the shell is given in its place, if it has placeholders. */
  script?: string;
  /** Without their indentation. The line of the exit code is among them. */
  expected: string[];
}

/** Runs commands in one shell. Only the transcript formats make this step. */
export interface TranscriptStep {
  name?: string;
  dialect: TranscriptDialect;
  exchanges: readonly Exchange[];
}

/** What `--update` wants below one command. */
export interface Rewrite {
  /** The line of the command. */
  line: number;
  /** A number keeps the expected line of that index as it is written. Text is a new line. */
  expected: (number | string)[];
}

/** Text as one character for each of its bytes. */
export function toByteText(content: string | Uint8Array): string {
  return Buffer.from(content).toString("latin1");
}

/** The bytes that such text stands for. */
export function bytesOf(byteText: string): Uint8Array {
  return Buffer.from(byteText, "latin1");
}

/** Such text as ordinary text again. */
export function fromByteText(byteText: string): string {
  return Buffer.from(byteText, "latin1").toString();
}
