import assert from "node:assert/strict";
import { CleanResult } from "./clean_result.ts";
import { judge } from "./findings.ts";
import { groupFindings } from "./grouping.ts";

const file = (text) => text === undefined ? undefined : { type: "file", content: text, size: text.length, mode: 0o644 };

/** What changed between two folders, each given as the texts of its files. */
function changesOf(before, after) {
  return Object.keys({ ...before, ...after }).filter((path) => before[path] !== after[path]).map((path) => {
    const keptIn = before[path] && Object.keys(after).find((other) => after[other] === before[path]);
    return [path, { before: file(before[path]), after: file(after[path]), keptIn, isGone: before[path] && !keptIn }];
  });
}

/** The findings of a run that printed an error, ended with `code` and left the folder `left`. */
function findingsOf([before, after, calls], fault, code, left) {
  const kinds = calls.map((call) => call.split(" ")).map(([operation, subject]) => ({ operation, subject }));
  const trace = { kinds, order: [...kinds.keys()] };
  const run = { stdout: "", stderr: "", untouched: [], argv: ["tool"], trace, saves: [], recovery: [] };
  const cleanRun = { ...run, exit: { code: 0 }, changes: changesOf(before, after) };

  const point = { fault, place: { operation: "write", subject: "f", nth: 1 } };
  const faulted = { ...run, exit: { code }, stderr: "failed\n", changes: changesOf(before, left) };
  const standard = { clean: new CleanResult([cleanRun, cleanRun]) };
  const findings = groupFindings(judge({ point, run: faulted, problems: [] }, standard, "tool"));
  return findings.filter(({ kind }) => kind !== "litter").map(({ severity, kind }) => `${severity} ${kind}`).join();
}

// The folder before and after a clean run, and its calls.
const PACK = [{ f: "text" }, { z: "packed" }, ["read f", "write z", "delete f"]];
const PACK_LOG = [{ "logs/f": "text" }, { "logs/f.gz": "packed" }, ["read logs/f", "write logs/f.gz", "delete logs/f"]];
const ROTATE = [{ a: "new", b: "old" }, { b: "new", z: "packed" }, ["read b", "write z", "delete b", "rename b"]];
const SHIFT = [{ a: "new", b: "old" }, { b: "new", c: "old" }, ["rename c", "rename b"]];
const BACK_UP = [{ f: "old" }, { f: "new", "f.bak": "old" }, ["read f", "write f.bak", "write f"]];
const BACK_UP_APART = [{ f: "old" }, { f: "new", "old/f": "old" }, ["read f", "write old/f", "write f"]];
const COPY_LOG = [{ "a.log": "text" }, { "a.log": "", "b.log": "text" }, ["read a.log", "write b.log", "create a.log"]];
const BACK_UP_RENAMED = [{ "a.ini": "old" }, { "a.ini": "new", "old_a.bak": "old" }, ["read a.ini", "write a.ini"]];
const mergeLog = (source, others = {}) => [
  { [source]: "2", "all.log": "1" },
  { [source]: "", "all.log": "12", ...others },
  [`read ${source}`, "write all.log", `create ${source}`],
];
const IN_TURN = ["read f", "rename f", "read g", "rename g"];
const filter = (g, calls = IN_TURN) => [{ f: "x", g: "xy" }, { f: "", g }, calls];
const DRAIN = [{ f: "1", g: "2" }, { f: "", g: "", y: "one", z: "two" }, [
  "read f",
  "write y",
  "create f",
  "read g",
  "write z",
  "create g",
]];
const REFS = [{ ".git/a/main": "1" }, { ".git/a/main": "2", ".git/b/main": "1" }, []];
const CACHED = [{ f: "old" }, { f: "new", ".cache/f": "old" }, ["read f", "write .cache/f", "write f"]];
const BY_CHANCE = [{ f: "old" }, { f: "new", g: "old" }, ["write g", "write f"]];
const OVERWRITE = [{ a: "new", b: "old" }, { b: "new", z: "made" }, ["write z", "rename b"]];

const CASES = {
  "a warning does not make up for a lost source": [PACK, "disk", 0, {}, "high silent_failure"],
  "under a basic fault that alone is no finding": [PACK, "disk", 1, {}, ""],
  "under another it is": [PACK, "full", 1, {}, "high data_loss"],
  "a result that is whole under another name": [PACK, "full", 1, { tmp: "packed" }, "low data_loss"],
  "or only in part": [PACK, "full", 1, { tmp: "pack" }, "high data_loss"],
  "or only in TMPDIR": [PACK, "full", 1, { "$TMPDIR/t": "packed" }, "high data_loss"],
  "a log that is deleted without its archive": [PACK_LOG, "full", 1, {}, "high data_loss"],
  "a rotation over a file that was not packed": [ROTATE, "disk", 0, { b: "new" }, "high silent_failure"],
  "the same with an error": [ROTATE, "full", 1, { b: "new" }, "high data_loss"],
  "a rotation that stops once it is packed": [ROTATE, "disk", 1, { a: "new", z: "packed" }, ""],
  "or goes on without the move": [ROTATE, "disk", 0, { a: "new", b: "", z: "packed" }, "medium silent_failure"],
  "or stops with it deleted and not packed": [ROTATE, "disk", 1, { a: "new" }, "high data_loss"],
  "or loses the newer file": [ROTATE, "disk", 1, { b: "", z: "packed" }, "high data_loss"],
  "a rotation over a file that was not moved": [SHIFT, "full", 1, { b: "new" }, "high data_loss"],
  "an edit without its backup": [BACK_UP, "disk", 0, { f: "new" }, "high silent_failure"],
  "a backup in another folder": [BACK_UP_APART, "full", 1, { f: "new" }, "high data_loss"],
  "but not one in a cache": [CACHED, "disk", 0, { f: "new" }, "low silent_failure"],
  "a log that is emptied without its copy": [COPY_LOG, "disk", 0, { "a.log": "" }, "high silent_failure"],
  "a file that is emptied without its result": [DRAIN, "full", 1, { f: "", g: "2" }, "high data_loss"],
  "or with it, before the next one fails": [DRAIN, "full", 1, { f: "", g: "2", y: "one" }, ""],
  "a backup with only the stem of its file": [BACK_UP_RENAMED, "full", 1, { "a.ini": "new" }, "high data_loss"],
  "a log that is emptied without being added to another": [
    mergeLog("a.log"),
    "full",
    0,
    { "a.log": "", "all.log": "1" },
    "high silent_failure",
  ],
  "but the log beside an archive is no result": [
    mergeLog("a.log", { z: "packed" }),
    "full",
    1,
    { "a.log": "", "all.log": "1", z: "packed" },
    "",
  ],
  "nor is that of a tool which empties another file": [mergeLog("pid"), "full", 1, { pid: "", "all.log": "1" }, ""],
  "a filter that leaves nothing of one file, and fails at the next": [filter("y"), "full", 1, { f: "", g: "xy" }, ""],
  "unless the next one was to grow": [filter("xyz"), "full", 1, { f: "", g: "xy" }, "high data_loss"],
  "or both were read first": [
    filter("y", ["read f", "read g", "rename f", "rename g"]),
    "full",
    1,
    { f: "", g: "xy" },
    "high data_loss",
  ],
  "or it is not read": [
    filter("y", ["read f", "rename f", "rename g"]),
    "full",
    1,
    { f: "", g: "xy" },
    "high data_loss",
  ],
  "a ref is no backup of its namesake": [REFS, "full", 1, { ".git/a/main": "2" }, ""],
  "a file that only happens to get the old bytes": [BY_CHANCE, "full", 1, { f: "new" }, ""],
  "a file that was never read is there to be replaced": [OVERWRITE, "full", 1, { b: "new" }, ""],
};

for (const [name, [command, fault, code, left, expected]] of Object.entries(CASES)) {
  Deno.test(`sources: ${name}`, () => assert.equal(findingsOf(command, fault, code, left), expected));
}
