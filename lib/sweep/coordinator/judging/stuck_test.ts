import assert from "node:assert/strict";
import { CleanResult } from "./clean_result.ts";
import { judge } from "./findings.ts";
import { groupFindings } from "./grouping.ts";

const file = (text) => ({ type: "file", content: `file:${text}`, size: text.length, mode: 0o644 });
/** Changes, from the texts that are left. Paths that begin with `old` were there before. */
const left = (texts) =>
  Object.entries(texts).map((
    [path, text],
  ) => [path, { before: /^old/.test(path) ? file("0") : undefined, after: file(text) }]);
const ended = (code, texts, stderr = "") => ({
  exit: { code, signal: null },
  stdout: "",
  stderr,
  changes: left(texts),
});

const RUN = { untouched: [], argv: ["tool"], trace: { kinds: [], order: [] }, saves: [], recovery: [] };

/** The `stuck` findings of some faulted runs. Each is what it left, and how the next run ended. */
function stuckFindings(goals, secondRun, ...runs) {
  const cleanRun = { ...RUN, ...ended(0, goals) };
  const standard = { clean: new CleanResult([cleanRun, cleanRun]), secondRun };

  const findings = runs.flatMap(([texts, rerun], index) => {
    const point = { fault: "disk", place: { operation: "write", subject: "f", nth: index + 1 } };
    const run = { ...RUN, ...ended(1, texts, "failed"), recovery: [{ role: "rerun", ...rerun }] };
    return judge({ point, run, problems: [] }, standard, "tool");
  });
  return groupFindings(findings).filter(({ kind }) => kind === "stuck").map(({ paths }) => paths.join());
}

const BOTH = { a: "aa", b: "bb" };
const EDITED = { old1: "1", old2: "1" };

// The clean result, a second run, what the fault left, the next run, and whether that is stuck.
const CASES = {
  "the work gets done, with a second run's complaint": [
    BOTH,
    ended(1, BOTH),
    { a: "aa", b: "" },
    ended(1, BOTH),
    false,
  ],
  "with another complaint": [BOTH, ended(0, BOTH), { a: "aa", b: "" }, ended(1, BOTH), true],
  "a second run's complaint, and no work": [BOTH, ended(1, BOTH), { a: "" }, ended(1, { a: "" }), true],
  "a half-made file is taken for whole": [BOTH, ended(0, BOTH), { a: "" }, ended(0, { a: "", b: "bb" }), true],
  "it is made anew under another name": [{ a: "aa" }, ended(0, {}), { a: "" }, ended(0, { a: "", a2: "aa" }), false],
  "or only in a cache": [{ a: "aa" }, ended(0, {}), { a: "" }, ended(0, { a: "", ".cache/a": "aa" }), true],
  "a file that was done is edited again, as by any second run": [
    EDITED,
    ended(0, { old1: "2", old2: "2" }),
    { old1: "1", tmp: "" },
    ended(0, { old1: "2", old2: "1", tmp: "" }),
    false,
  ],
  "or in another way": [
    EDITED,
    ended(0, { old1: "2", old2: "2" }),
    { old1: "1", tmp: "" },
    ended(0, { old1: "3", old2: "1", tmp: "" }),
    true,
  ],
  "a second run that ruins its result excuses no damage": [
    { a: "aa" },
    ended(0, { a: "" }),
    { a: "" },
    ended(0, { a: "" }),
    true,
  ],
};

for (const [name, [goals, secondRun, texts, rerun, isStuck]] of Object.entries(CASES)) {
  Deno.test(`stuck: ${name}`, () => {
    assert.equal(stuckFindings(goals, secondRun, [texts, rerun]).length, Number(isStuck));
  });
}

Deno.test("one refusal of several half-made files is one finding, and a stale lock is another", () => {
  const refused = (texts) => [texts, ended(1, texts, "cannot go on")];
  const runs = [{ "a.c": "" }, { "a.c": "aa", "b.h": "" }, { "x.lock": "" }].map(refused);
  assert.deepEqual(stuckFindings({ "a.c": "aa", "b.h": "bb" }, undefined, ...runs), ["a.c,b.h", "x.lock"]);
});

Deno.test("caches do not crowd out what a next run is stuck on", () => {
  const cache = { "__pycache__/a.pyc": "aa" };
  const pathsOf = (texts, stderr) =>
    stuckFindings({ ...cache, db: "dd", report: "rr" }, undefined, [texts, ended(1, texts, stderr)]);

  assert.deepEqual(pathsOf({ ...cache, db: "dd" }), ["db"]);
  assert.deepEqual(pathsOf({ ...cache, db: "dd" }, "a.pyc is stale"), ["__pycache__/a.pyc,db"]);
  assert.deepEqual(pathsOf(cache), ["__pycache__/a.pyc"]);
  assert.deepEqual(pathsOf({ "__pycache__/a.pyc": "", db: "" }), ["db,__pycache__/a.pyc"]);
});
