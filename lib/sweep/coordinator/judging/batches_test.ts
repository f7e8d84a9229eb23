import assert from "node:assert/strict";
import { Batches } from "./batches.ts";

/** Sources are small letters, and results capitals. */
function sourcesOf(result, calls) {
  const kinds = calls.split(", ").map((call) => call.split(" ")).map(([operation, subject]) => ({
    operation,
    subject,
  }));
  const roles = {
    isSource: (path) => /^[a-z]$/.test(path),
    isEmptied: () => false,
    isResult: (path) => /^[A-Z]$/.test(path),
  };
  return new Batches({ kinds, order: [...kinds.keys()] }, roles).sourcesOf([result], ["f", "g"]).join();
}

const CASES = {
  "one after the other": ["read f, write F, delete f, read g, write G, delete g", "g"],
  "each deleted before it is written": ["read f, delete f, write F, read g, delete g, write G", "g"],
  "all read first": ["read f, read g, write F, delete f, write G, delete g", "f,g"],
  "all into one": ["read f, write G, delete f, read g, write G, delete g", "f,g"],
  "all into one at the end": ["read f, delete f, read g, delete g, write G", "f,g"],
  "the same with a file of progress": ["read f, write P, delete f, read g, write P, delete g, write G", "f,g"],
  "the same after a file written first": ["write P, read f, delete f, read g, delete g, write G", "f,g"],
  "a result that no call names": ["read f, write F, delete f, read g, rename folder, delete g", "f,g"],
  "a source that is never read": ["write F, delete f, read g, write G, delete g", "f,g"],
};

for (const [name, [calls, expected]] of Object.entries(CASES)) {
  Deno.test(`the sources of a result: ${name}`, () => assert.equal(sourcesOf("G", calls), expected));
}
