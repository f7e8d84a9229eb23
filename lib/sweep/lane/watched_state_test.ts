import assert from "node:assert/strict";
import { AREAS } from "../areas.ts";
import { changesSince, readStateBefore } from "./watched_state.ts";

const zeros = (count) => "\0".repeat(count);
const BLOCK = "a".padEnd(512, "\0");

// A file before and after, and whether all its old content is still in it.
const CASES = {
  appended: ["a", "ab", true],
  rewritten: ["a", "ba", false],
  "padding overwritten": [BLOCK + zeros(1024), `${BLOCK}b${zeros(1023)}`, true],
  "padding cut off": [BLOCK + zeros(1024), `${BLOCK}b`, false],
  "data before the padding overwritten": [BLOCK + zeros(1024), `ab${zeros(1534)}`, false],
  "too few zeros to be padding": [BLOCK + BLOCK + zeros(512), `${BLOCK}${BLOCK}b${zeros(511)}`, false],
  "nothing but zeros": [zeros(2048), `b${zeros(2047)}`, false],
};

Deno.test("what counts as appending to a file", () => {
  const folder = Deno.makeTempDirSync();
  try {
    for (const part of Object.values(AREAS)) Deno.mkdirSync(`${folder}/${part}`);
    const write = (name, text) => Deno.writeTextFileSync(`${folder}/${AREAS["."]}/${name}`, text);

    for (const [name, [old]] of Object.entries(CASES)) write(name, old);
    const before = readStateBefore(folder);
    for (const [name, [, text]] of Object.entries(CASES)) write(name, text);

    const changes = new Map(changesSince(before, folder));
    for (const [name, [, , isKept]] of Object.entries(CASES)) {
      assert.equal(changes.get(name).keptIn === name, isKept, name);
    }
  } finally {
    Deno.removeSync(folder, { recursive: true });
  }
});
