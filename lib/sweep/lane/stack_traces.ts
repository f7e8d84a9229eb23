// Tells an error that a command caught, and printed with its stack, from one that ended it.
import { type Printed, textsOf } from "../../steps/checks/explanation.ts";
import type { TracedError } from "../swept_run.ts";

/** What a runtime prints when nothing caught the error. */
const UNCAUGHT: readonly RegExp[] = [
  // Python's trace of a caught error begins at the handler, so it seldom has a module's own code in it.
  /^[ |]*File ".*", line \d+(?:, in <module>)?$/m,
  /^Exception (?:in thread|ignored) |^Process \S+:$|exception was never retrieved$/m,
  /^(?:Node\.js|Bun) v\d|^\(Use `node --trace-uncaught |^ *\^+\n\n\S*Error|Unhandled(?:Promise| 'error')/m,
  /^error: Uncaught /m,
  // Ruby ends the first line with the error's class.
  /^[^:\n]+:\d+:in .*\([A-Z][\w:]*\)$/m,
  // Go's and Rust's traces are panics.
  /^goroutine \d+ |^thread '|^stack backtrace:/m,
];

/** The line of a trace that says what the error is. */
const ERROR_LINES: readonly RegExp[] = [
  /^(?:Exception in thread ".*" |Caused by: |[ |[]*)[\w.$]*(?:Error|Exception)(?: \[\w+\])?(?::.*)?$/gm,
  /^(?:error: Uncaught |panic: ).*/gm,
  // Rust and Ruby give the place first.
  /^[^:\n]+:\d+:in [`'][^'\n]+': .*/gm,
  /^thread '.*\n.*/gm,
];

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

/** What became of the injected error, going by output that holds a stack trace. Undefined if any is of another error. */
export function tracedError(injected: string, printed: Printed): TracedError | undefined {
  let isNamed = false;
  let isUncaught = false;

  for (const text of textsOf(printed)) {
    for (const line of ERROR_LINES.flatMap((pattern) => text.match(pattern) ?? [])) {
      if (!WORDS[injected]?.test(line)) return undefined;
      isNamed = true;
    }
    isUncaught ||= UNCAUGHT.some((mark) => mark.test(text));
  }

  if (!isNamed) return undefined;
  return isUncaught ? "uncaught" : "caught";
}
