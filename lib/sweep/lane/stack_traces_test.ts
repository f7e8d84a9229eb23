import assert from "node:assert/strict";
import { tracedError } from "./stack_traces.ts";

const python = (frame, error = "OSError: [Errno 28] No space left on device") =>
  `Traceback (most recent call last):\n  File "/t.py", line 9, in ${frame}\n    save()\n    ^^^^^^\n${error}\n`;
const NODE = "Error: ENOSPC: no space left on device, write\n    at save (/t.js:1:2)\n";
const JVM = "java.io.IOException: No space left on device\n\tat T.save(T.java:9)\n";

const CASES = {
  "Python, from a handler": [python("main"), "caught"],
  "Python, from the top": [python("<module>"), "uncaught"],
  "Python, in a thread": [`Exception in thread Thread-1:\n${python("run")}`, "uncaught"],
  "a handler that fails": [python("main") + python("main", "UnboundLocalError: f"), undefined],
  "another error": [python("main", "OSError: [Errno 9] Bad file descriptor"), undefined],
  "another error, after a warning of this one": [
    "warning: ENOSPC\nSyntaxError: bad\n    at f (/t.js:1:2)\n",
    undefined,
  ],
  "or after its trace": [`${NODE}SyntaxError: bad\n    at f (/t.js:1:2)\n`, undefined],
  "Node, from a handler": [NODE, "caught"],
  "Node, from the top": [`${NODE}\nNode.js v20.20.2\n`, "uncaught"],
  "an older Node": [`/t.js:1\n  throw err;\n  ^\n\n${NODE}`, "uncaught"],
  "Deno, in colour": [`\x1b[31merror\x1b[0m: Uncaught ${NODE}`, "uncaught"],
  "the JVM, from a handler": [JVM, "caught"],
  "the JVM, from the top": [`Exception in thread "main" ${JVM}`, "uncaught"],
  "Ruby": ["t.rb:1:in `write': No space left on device - f (Errno::ENOSPC)\n\tfrom t.rb:1:in `<main>'\n", "uncaught"],
  "Go": ["panic: no space left on device\n\ngoroutine 1 [running]:\n", "uncaught"],
  "Rust": [`thread 'main' panicked at m.rs:1:2:\nOs { message: "No space left on device" }\n`, "uncaught"],
};

for (const [name, [text, expected]] of Object.entries(CASES)) {
  Deno.test(`traced error: ${name}`, () => {
    const bytes = new TextEncoder().encode(text);
    const content = { size: bytes.length, slice: (start, length) => bytes.subarray(start, start + length) };
    assert.equal(tracedError("ENOSPC", { stdout: { size: 0 }, stderr: content }), expected);
  });
}
