import assert from "node:assert/strict";
import { unseenNotes, untestedNotes } from "./coverage.ts";

const place = (operation, subject) => ({ operation, subject, nth: 1 });
const AT_WRITE = { fault: "disk", place: place("write", "f") };
const WHOLE_RUN = { point: { fault: "stdout", variant: "full" }, run: {}, problems: [] };
const MISSED = { point: AT_WRITE, run: {}, problems: [] };
const HIT = { ...MISSED, run: { hit: {} } };

Deno.test("the points of stdout do not make up for calls that never came again", () => {
  assert.throws(() => untestedNotes([WHOLE_RUN, MISSED], {}), /no point was reached again/);
  assert.deepEqual(untestedNotes([WHOLE_RUN], {}), []);
  assert.match(untestedNotes([WHOLE_RUN, MISSED, HIT], {}).join(), /^1 point not tested/);
});

Deno.test("a test that passed without coming to its step has tested nothing", () => {
  assert.throws(() => untestedNotes([{ point: AT_WRITE, problems: [] }], {}), /no point was reached again/);
  assert.deepEqual(untestedNotes([{ point: AT_WRITE, problems: [{ kind: "error" }] }], {}), []);
});

Deno.test("files that change with no call to be seen", () => {
  const run = { changes: ["f", "out/g"].map((path) => [path, { after: { type: "file", content: "x" } }]) };
  const notesOf = (places, asked = {}) => unseenNotes([run, run], places, asked).join();

  assert.throws(() => notesOf([place("read", "f"), place("spawn", "cat")]), /the writing of f, out\/g/);
  assert.match(notesOf([], { faults: ["disk", "stdout"] }), /the writing of f, out\/g/);
  assert.equal(notesOf([], { faults: ["stdout"] }), "");
  assert.match(notesOf([place("rename", "out")]), /the writing of f:/);
  assert.equal(notesOf([place("rename", "out"), place("write", "f")]), "");
});
