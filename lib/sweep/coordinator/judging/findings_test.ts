import assert from "node:assert/strict";
import { AFTER_FAULT } from "../../swept_run.ts";
import { headlineOf } from "../reports/wording.ts";
import { siftFindings } from "../waivers.ts";
import { CleanResult } from "./clean_result.ts";
import { judge } from "./findings.ts";
import { groupFindings } from "./grouping.ts";

const file = (text) => ({ type: "file", content: `file:${text}`, size: text.length, mode: 0o644 });
const rewrite = (text) => ["f", { before: file("old"), after: file(text) }];
const exited = (code) => ({ code, signal: null });
const killed = (signal) => ({ code: null, signal });
const at = (fault, operation, subject, nth = 1) => ({ fault, place: { operation, subject, nth } });

const CLEAN = {
  exit: exited(0),
  seconds: 1,
  stdout: "done\n",
  stderr: "",
  changes: [rewrite("new")],
  untouched: [],
  argv: ["tool"],
  trace: { kinds: [], order: [] },
  saves: [],
  committed: [],
  recovery: [],
};
const FAILED = { exit: exited(1), stdout: "", stderr: "failed\n", changes: [] };
const QUIET = { ...FAILED, stderr: "" };
const DISK = at("disk", "write", "f");
const SIGNAL = at("signal", "write", "f");
const FULL = { fault: "stdout", variant: "full" };
const CLOSED = { fault: "stdout", variant: "closed" };

function findingsOf(point, run, problems = [], cleanRuns = [{}, {}]) {
  const clean = new CleanResult(cleanRuns.map((own) => ({ ...CLEAN, ...own })));
  return judge({ point, run: { ...CLEAN, ...run }, problems }, { clean }, "tool");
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

const made = (path, text) => [path, { after: file(text) }];
const step = (role, code, changes) => ({ role, exit: exited(code), stdout: "", stderr: "", changes });
const twice = (run) => [run, run];
const WARNED = { stderr: "cannot write\n" };
const EMPTIED = { ...FAILED, changes: [rewrite("")] };
const LOCKED = { ...FAILED, changes: [made("lock", "1")] };
const TRACED = { stderr: "Traceback\n", stackTrace: "Python" };
const UNCAUGHT = { ...TRACED, tracedError: "uncaught" };
const DENIED = at("denied", "create", "f");
const KILL = at("kill", "write", "f");
const withLog = (path, argv = ["tool"]) => twice({ changes: [rewrite("new"), made(path, "x")], argv });
const withRewrite = (path) => twice({ changes: [rewrite("new"), [path, rewrite("new")[1]]] });
const withFolder = (path, others = [rewrite("new")]) =>
  twice({ changes: [...others, [path, { after: { type: "folder", content: "folder", size: 0 } }]] });
const withEmpty = (path, others, argv = ["tool"]) => twice({ changes: [...others, made(path, "")], argv });
const savedAt = (path) => ["at 1", "at 2"].map((text) => ({ saves: [[path, `file:${text}`, text.length]] }));
const stoppedAt = (path) => ({ ...FAILED, changes: [[path, rewrite("at 3")[1]]] });
const withMode = (mode) => ({ changes: [["f", { before: file("old"), after: { ...file("new"), mode } }]] });
const stored = (start, rest) => ({
  changes: [[`objects/${start}`, { after: { type: "folder", size: 0 } }], made(`objects/${start}/${rest}`, rest)],
});
const VARYING = [{ changes: [rewrite("a".repeat(100))] }, { changes: [rewrite("b".repeat(102))] }];

const SEVERITIES = {
  "exit 0, no warning, a wrong result": [DISK, { changes: [] }, "high silent_failure"],
  "the same with a warning": [DISK, { ...WARNED, changes: [] }, "medium silent_failure"],
  "a warning does not make up for lost content": [DISK, { ...WARNED, changes: [rewrite("")] }, "high silent_failure"],
  "lost chatter": [DISK, { stdout: "" }, "low silent_failure"],
  "lost output that was the result": [DISK, { stdout: "", changes: [] }, "high silent_failure", twice({ changes: [] })],
  "a missing cache": [DISK, {}, "low silent_failure", withLog("~/.cache/tool/index")],
  "a source file that is only called cache": [
    DISK,
    { ...FAILED, changes: [["src/cache.js", rewrite("")[1]]] },
    "high data_loss",
    twice({ changes: [["src/cache.js", rewrite("new")[1]]] }),
  ],
  "a stale cache of Mercurial": [DISK, {}, "low silent_failure", withRewrite(".hg/wcache/manifest")],
  "a source file in a hidden folder": [DISK, {}, "high silent_failure", withRewrite(".github/cache/a.yml")],
  "a missing empty folder for settings": [DISK, {}, "low silent_failure", withFolder("~/.config/tool")],
  "or for temporary files": [DISK, {}, "low silent_failure", withFolder(".git/lfs/tmp")],
  "any other empty folder": [DISK, {}, "high silent_failure", withFolder(".mail/tmp")],
  "or one that is the whole result": [DISK, { changes: [] }, "high silent_failure", withFolder("~/.config/tool", [])],
  "a missing reflog": [DISK, {}, "low silent_failure", withLog(".git/logs/HEAD")],
  "but not the list of stashes": [DISK, {}, "high silent_failure", withRewrite(".git/logs/refs/stash")],
  "a missing log that was asked for": [DISK, {}, "high silent_failure", withLog("a.log", ["tool", "--out=a.log"])],
  "a right result with a stray file": [DISK, { changes: [rewrite("new"), made("tmp", "x")] }, "low litter"],
  "a result that is more private": [DISK, withMode(0o600), "low silent_failure"],
  "a result that is less so": [DISK, withMode(0o666), "high silent_failure"],
  "a result that only its owner may do more with": [DISK, {}, "low silent_failure", twice(withMode(0o444))],
  "missing state in HOME": [DISK, {}, "low silent_failure", withLog("~/.local/state/tool/recent")],
  "a first save": [DISK, { ...FAILED, changes: [rewrite("1st")] }, "", twice({ saves: [["f", "file:1st", 3]] })],
  "one that holds the time": [DISK, { ...FAILED, changes: [rewrite("at 3")] }, "", savedAt("f")],
  "but not one of another size": [DISK, { ...FAILED, changes: [rewrite("at")] }, "high data_loss", savedAt("f")],
  "nor other content of a steady save's size": [
    DISK,
    { ...FAILED, changes: [rewrite("2nd")] },
    "high data_loss",
    twice({ saves: [["f", "file:1st", 3]] }),
  ],
  "nor of the size of old content that varies": [
    DISK,
    stoppedAt("f"),
    "high data_loss",
    ["at 1", "at 2"].map((old) => ({
      saves: [["f", `file:${old}`, 4]],
      changes: [["f", { before: file(old), after: file("new") }]],
    })),
  ],
  "a file that was to be put back": [DISK, stoppedAt("g"), "high data_loss", savedAt("g")],
  "unless it is git's own": [DISK, stoppedAt(".git/HEAD"), "", savedAt(".git/HEAD")],
  "which a hook is not": [DISK, stoppedAt(".git/hooks/update"), "high data_loss", savedAt(".git/hooks/update")],
  "nor a setting": [DISK, stoppedAt(".git/config"), "high data_loss", savedAt(".git/config")],
  "nor a branch": [DISK, stoppedAt(".git/refs/heads/a"), "high data_loss", savedAt(".git/refs/heads/a")],
  "nor what is staged": [DISK, stoppedAt(".git/index"), "high data_loss", savedAt(".git/index")],
  "a missing empty lock file": [DISK, {}, "low silent_failure", withEmpty("$TMPDIR/tool.lock", [rewrite("new")])],
  "unless that is the whole result": [DISK, { changes: [] }, "high silent_failure", withEmpty("tool.lock", [])],
  "or was asked for": [DISK, {}, "high silent_failure", withEmpty("a.lock", [rewrite("new")], ["tool", "a.lock"])],
  "a missing lock file with content": [DISK, {}, "high silent_failure", withLog("Cargo.lock")],
  "any other empty file": [DISK, {}, "high silent_failure", withEmpty(".installed", [rewrite("new")])],
  "Mercurial's notes for an undo": [DISK, {}, "low silent_failure", withRewrite(".hg/store/undo.backupfiles")],
  "but not its store": [DISK, {}, "high silent_failure", withRewrite(".hg/store/data/undo.i")],
  "git's example of a hook": [DISK, {}, "low silent_failure", withLog(".git/hooks/update.sample")],
  "but not a hook": [DISK, {}, "high silent_failure", withLog(".git/hooks/update")],
  "npm's index": [DISK, {}, "low silent_failure", withRewrite("node_modules/.package-lock.json")],
  "varying content of the usual size": [DISK, { changes: [rewrite("c".repeat(97))] }, "", VARYING],
  "varying content cut to half": [DISK, { changes: [rewrite("c".repeat(50))] }, "high silent_failure", VARYING],
  "varying content that should have grown": [DENIED, { changes: [] }, "high silent_failure", VARYING],
  "the same under a basic fault": [DISK, { changes: [] }, "", VARYING],
  "varying content that keeps its size": [DENIED, { changes: [] }, "", [CLEAN, { changes: [rewrite("now")] }]],
  "a stack trace before exit 0 is the warning": [DISK, { ...TRACED, changes: [] }, "medium silent_failure"],
  "the trace of an error that was caught": [DISK, { ...FAILED, ...TRACED, tracedError: "caught" }, "low crash"],
  "or that was not": [DISK, { ...FAILED, ...UNCAUGHT }, "medium crash"],
  "a stack trace with a right result": [DISK, TRACED, "medium crash"],
  "a trace of the injected error is part of a loss": [DISK, { ...EMPTIED, ...UNCAUGHT }, "high data_loss"],
  "but not of litter": [DISK, { ...LOCKED, ...UNCAUGHT }, "medium crash,low litter"],
  "a trace of another error is not": [DISK, { ...EMPTIED, ...TRACED }, "high data_loss,medium crash"],
  "nor is death by a signal": [
    DISK,
    { ...EMPTIED, ...UNCAUGHT, exit: killed("SIGSEGV") },
    "high data_loss,medium crash",
  ],
  "a hash that begins otherwise than in the clean runs": [DISK, stored("cd", "3"), "", [
    stored("ab", "1"),
    stored("ab", "2"),
  ]],
  "a loss that stays": [DISK, { ...EMPTIED, recovery: [step("rerun", 0, [rewrite("")])] }, "high data_loss"],
  "a loss that heals": [DISK, { ...EMPTIED, recovery: [step("rerun", 0, [rewrite("new")])] }, "low data_loss"],
  "a weak check does not vouch for an empty file": [
    DISK,
    { ...EMPTIED, recovery: [step("rerun", 0, [rewrite("")]), step("check", 0, [rewrite("")])] },
    "high data_loss",
  ],
  "a stale lock": [KILL, { ...LOCKED, recovery: [step("rerun", 1, LOCKED.changes)] }, "medium stuck"],
  "a failed check": [
    KILL,
    { ...LOCKED, recovery: [step("rerun", 0, CLEAN.changes), step("check", 1, CLEAN.changes)] },
    "medium stuck",
  ],
  "a harmless file after SIGKILL": [KILL, { ...LOCKED, recovery: [step("rerun", 0, CLEAN.changes)] }, ""],
  "a file that may not be deleted": [
    at("denied", "delete", "tmp"),
    { changes: [rewrite("new"), made("tmp", "x")], hit: { subject: "tmp" } },
    "",
  ],
};

for (const [name, [point, run, expected, cleanRuns]] of Object.entries(SEVERITIES)) {
  Deno.test(`severity: ${name}`, () => {
    const findings = groupFindings(findingsOf(point, run, [], cleanRuns));
    assert.equal(findings.map(({ severity, kind }) => `${severity} ${kind}`).join(), expected);
  });
}

Deno.test("files that are written in one way are one finding under any fault, and it names them all", () => {
  const change = (path, text) => [path, { before: file("old"), after: file(text) }];
  const kinds = ["a", "b"].map((subject) => ({ operation: "write", subject }));
  const clean = twice({ changes: [change("a", "new"), change("b", "new")], trace: { kinds, order: [0, 1] } });
  const all = [at("disk", "write", "a"), at("full", "write", "b")].flatMap((point) =>
    findingsOf(point, { ...FAILED, changes: [change(point.place.subject, "")] }, [], clean)
  );
  const grouped = groupFindings(all).map(({ id, paths, alike }) => [id, paths, alike]);
  assert.deepEqual(grouped, [["data_loss:disk:write:a:1", ["a", "b"], ["data_loss:full:write:b:1"]]]);
});

Deno.test("the programs whose unheeded failure spoils one file are one finding, which names them", () => {
  const points = [at("spawn", "spawn", "cat"), at("helper", "spawn", "cat"), at("spawn", "spawn", "mv"), DISK];
  const [finding, ...others] = groupFindings(points.flatMap((point) => findingsOf(point, { changes: [] })));
  assert.deepEqual([finding.unheeded, others], [["cat", "mv"], []]);
  assert.match(headlineOf(finding), /3 more points; it goes on after a failure of cat, mv/);
});

Deno.test("those that spoil different files are not, and neither is exit 0 after SIGTERM", () => {
  const clean = twice({ changes: [made("a", "x"), made("b", "y")] });
  const findings = [[at("spawn", "spawn", "cat"), "a", "x"], [at("spawn", "spawn", "mv"), "b", "y"], [SIGNAL, "b", "y"]]
    .flatMap(([point, path, text]) => findingsOf(point, { changes: [made(path, text)] }, [], clean));
  assert.equal(groupFindings(findings).length, 3);
});

Deno.test("all that is missing from one cache is one finding", () => {
  const cached = [made(".cache/a.json", "x"), made(".cache/lock", "y")];
  const clean = twice({ changes: cached });
  const findings = cached.flatMap((change) =>
    findingsOf(at("disk", "create", change[0]), { changes: [change] }, [], clean)
  );
  assert.deepEqual(groupFindings(findings).map(({ paths }) => paths), [[".cache/lock", ".cache/a.json"]]);
});

Deno.test("accepting a loss or its stack trace by kind, or the trace by id, leaves the other", () => {
  const both = findingsOf(DISK, { ...EMPTIED, ...UNCAUGHT });
  const kindsAfter = (entry) => siftFindings(both, { accept: [entry] }, {}).findings.map(({ kind }) => kind);
  assert.deepEqual(kindsAfter("data_loss"), ["crash"]);
  assert.deepEqual(kindsAfter("crash"), ["data_loss"]);
  assert.deepEqual(kindsAfter("crash:disk:write:f:1"), ["data_loss"]);
  assert.deepEqual(kindsAfter("data_loss:disk:write:f:1"), []);
});

Deno.test("being stuck on a file that was set aside is one finding with its loss, unless a lock is left too", () => {
  const aside = [["f", { before: file("old"), keptIn: "f.old" }], made("f.old", "old")];
  const kindsWith = (changes) =>
    groupFindings([
      ...findingsOf(DISK, EMPTIED),
      ...findingsOf(KILL, { ...FAILED, changes, recovery: [step("rerun", 1, changes)] }),
    ]).map(({ kind }) => kind);
  assert.deepEqual(kindsWith(aside), ["data_loss"]);
  assert.deepEqual(kindsWith([...aside, made("lock", "1")]), ["data_loss", "stuck"]);
});

Deno.test("a stray file beside one that was set aside makes no second finding", () => {
  const aside = [["f", { before: file("old"), keptIn: "f.old" }], made("f.old", "old")];
  const findings = [[DISK, aside], [KILL, [...aside, made("tmp", "1")]]].flatMap(([point, changes]) =>
    findingsOf(point, { ...FAILED, changes, recovery: [step("rerun", 1, changes)] })
  );
  assert.deepEqual(groupFindings(findings).map(({ kind }) => kind), ["stuck"]);
});

Deno.test("an id waives nothing worse than its own finding, and no crash of another sort", () => {
  const left = (findings, entry) =>
    siftFindings(findings, { accept: [entry] }, {}).findings.map(({ severity, kind }) => `${severity} ${kind}`);

  const healed = findingsOf(KILL, { ...EMPTIED, recovery: [step("rerun", 0, CLEAN.changes)] });
  assert.deepEqual(left([...findingsOf(DISK, EMPTIED), ...healed], healed[0].id), ["high data_loss"]);

  const ofInjected = findingsOf(DISK, { ...FAILED, ...UNCAUGHT });
  const ofAnother = findingsOf(DENIED, { ...FAILED, ...TRACED });
  assert.deepEqual(left([...ofInjected, ...ofAnother], ofInjected[0].id), ["medium crash"]);
});

Deno.test("damage to the user's own file heads a finding, before that to a tool's records", () => {
  const record = [".tool/state", rewrite("new")[1]];
  const cleanRuns = twice({ changes: [rewrite("new"), record] });
  const findings = [[DISK, [rewrite("new")]], [DENIED, [rewrite("")]]]
    .flatMap(([point, changes]) => findingsOf(point, { changes }, [], cleanRuns));
  assert.deepEqual(groupFindings(findings).map(({ id }) => id), ["silent_failure:denied:create:f:1"]);
});

Deno.test("a new file that is wrong is described by how it differs", () => {
  const link = (target) => ({ type: "link", content: `link:${target}`, size: 0, mode: 0o777 });
  const left = (own, right) =>
    findingsOf(
      DISK,
      { ...FAILED, changes: [["g", { after: own }]] },
      [],
      twice({ changes: [["g", { after: right }]] }),
    )[0].words;

  assert.match(left(file("ab"), file("cd")), /g with the right size \(2 bytes\) but the wrong bytes$/);
  assert.match(left(file("abc"), file("cd")), /g with wrong content \(3 bytes; a clean run makes 2 bytes\)$/);
  assert.match(left(link("a"), link("b")), /g as a link to the wrong target$/);
});

Deno.test("output may be in random order if it has the usual size", () => {
  const clean = new CleanResult([CLEAN, CLEAN]);
  const verdicts = ["node\n", "done\n", "do\n"].map((stdout) => clean.mayBeShuffledIn({ ...CLEAN, stdout }));
  assert.deepEqual(verdicts, [true, false, false]);
});

Deno.test("a save that is known by its size alone has a note", () => {
  const { caveats } = new CleanResult(savedAt("f").map((own) => ({ ...CLEAN, ...own })));
  assert.match(caveats.join(), /^an earlier save .* by its size alone: f$/);
});
