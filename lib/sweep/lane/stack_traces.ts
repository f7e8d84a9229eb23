// Tells an error that a command caught, and printed with its stack, from one that ended it.
import { stripEscapes } from "../../base/text.ts";
import type { Content } from "../../process/capture.ts";
import { lineWindows } from "../../process/line_windows.ts";
import type { TracedError } from "../swept_run.ts";

/** What a runtime prints when nothing caught the error. */
const UNCAUGHT: readonly RegExp[] = [
  // Python's trace of a caught error begins at the handler, so it seldom has a module's own code in it.
  /^[ |]*File ".*", line \d+(?:, in <module>)?$/m,
  /^Exception (?:in thread|ignored) |^Process \S+:$|exception was never retrieved$/m,
  /^(?:Node\.js|Bun) v\d|^\(Use `node --trace-uncaught |^ *\^+\n\n\S*Error|Unhandled(?:Promise| 'error')/m,
  /^error: Uncaught /m,
  // Go's and Rust's traces are panics.
  /^goroutine \d+ |^thread '|^stack backtrace:/m,
];

/** Errors of the program's own making, as when its handler uses a file that was never opened. */
const SLIP = /\b(?:Type|Reference|Name|Attribute|UnboundLocal|Key|Index|Assertion)Error\b|NullPointerException/;

/** How runtimes word each error that a fault injects. */
const WORDS: Readonly<Partial<Record<string, RegExp>>> = {
  ENOSPC: /\bENOSPC\b|no space left/i,
  EIO: /\bEIO\b|input\/output error/i,
  EACCES: /\bEACCES\b|permission denied|AccessDenied/i,
  ENOENT: /\bENOENT\b|no such file/i,
  EPIPE: /\bEPIPE\b|broken pipe/i,
  ECONNREFUSED: /\bECONNREFUSED\b|connection refused/i,
  ECONNRESET: /\bECONNRESET\b|connection reset/i,
};

function holds(streams: readonly Content[], marks: readonly RegExp[]): boolean {
  const decoder = new TextDecoder();
  for (const content of streams) {
    for (const window of lineWindows(content)) {
      const text = stripEscapes(decoder.decode(window)).replaceAll("\r\n", "\n");
      if (marks.some((mark) => mark.test(text))) return true;
    }
  }
  return false;
}

/** What became of the injected error, going by output that holds a stack trace. Undefined if that is of another error. */
export function tracedError(injected: string, streams: readonly Content[]): TracedError | undefined {
  const words = WORDS[injected];
  if (!words || !holds(streams, [words]) || holds(streams, [SLIP])) return undefined;
  return holds(streams, UNCAUGHT) ? "uncaught" : "caught";
}
