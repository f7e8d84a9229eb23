import assert from "node:assert/strict";
import { AFTER_FAULT } from "../../swept_run.ts";
import { Baseline } from "./baseline.ts";
import { groupFindings, judge } from "./findings.ts";

const file = (text) => ({ type: "file", content: `file:${text}`, size: text.length, mode: 0o644 });
const rewrite = (text) => ["f", { before: file("old"), after: file(text) }];
const exited = (code) => ({ code, signal: null });
const killed = (signal) => ({ code: null, signal });
const at = (fault, operation, subject, nth = 1) => ({ fault, place: { operation, subject, nth } });

const CLEAN = { exit: exited(0), seconds: 1, stdout: "done\n", stderr: "", changes: [rewrite("new")], untouched: [] };
const FAILED = { exit: exited(1), stdout: "", stderr: "failed\n", changes: [] };
const QUIET = { ...FAILED, stderr: "" };
const DISK = at("disk", "write", "f");
const SIGNAL = at("signal", "write", "f");
const FULL = { fault: "stdout", variant: "full" };
const CLOSED = { fault: "stdout", variant: "closed" };

function findingsOf(point, run, problems = []) {
  return judge({ point, run: { ...CLEAN, ...run }, problems }, new Baseline([CLEAN, CLEAN]), new Set(["f"]), "tool");
}

const CASES = {
  "a full recovery": [DISK, {}, []],
  "an explained failure": [DISK, FAILED, []],
  "an unexplained one": [DISK, QUIET, ["no_message"]],
  "exit 0 with nothing done": [DISK, { changes: [] }, ["silent_failure"]],
  "exit 0 with other output": [DISK, { stdout: "dne\n" }, ["silent_failure"]],
  "an emptied file": [DISK, { ...FAILED, changes: [rewrite("")] }, ["data_loss"]],
  "a stray file": [DISK, { ...FAILED, changes: [["tmp", { after: file("n") }]] }, ["litter"]],
  "no end": [DISK, { exit: undefined }, ["hang"]],
  "a child's crash": [DISK, { ...FAILED, exit: exited(139) }, ["crash"]],
  "SIGTERM that the sweep did not send": [DISK, { ...QUIET, exit: killed("SIGTERM") }, ["crash"]],
  "SIGTERM that it sent": [SIGNAL, { ...QUIET, exit: killed("SIGTERM") }, []],
  "a quiet exit after a signal": [SIGNAL, QUIET, []],
  "exit 0 on a full device": [FULL, { stdout: "" }, ["silent_failure"]],
  "a quiet exit on a full device": [FULL, QUIET, ["no_message"]],
  "exit 0 on a closed pipe": [CLOSED, { stdout: "" }, []],
  "a quiet exit on a closed pipe": [CLOSED, QUIET, []],
};

for (const [name, [point, run, kinds]] of Object.entries(CASES)) {
  Deno.test(`judge: ${name}`, () => assert.deepEqual(findingsOf(point, run).map(({ kind }) => kind), kinds));
}

Deno.test("a problem's kind of finding depends on its list of steps, not on its label", () => {
  const kindOf = (fields) => findingsOf(DISK, {}, [{ kind: "assertion", summary: "no", ...fields }])[0].kind;
  assert.equal(kindOf({ stepList: AFTER_FAULT }), "after_fault");
  assert.equal(kindOf({ step: "after_fault 1 of 1" }), "error");
  assert.equal(kindOf({ kind: "prohibited", stepList: AFTER_FAULT }), "prohibited");
});

Deno.test("damage to one file is one finding for all writes, but one for each missing program", () => {
  const grouped = (...points) =>
    groupFindings(points.flatMap((point) => findingsOf(point, { ...FAILED, changes: [rewrite("")] })));
  assert.deepEqual(grouped(DISK, at("disk", "write", "g")).map(({ alike }) => alike), [["data_loss:disk:write:g:1"]]);
  assert.equal(grouped(at("spawn", "spawn", "cat"), at("spawn", "spawn", "mv")).length, 2);
});
