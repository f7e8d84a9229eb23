import assert from "node:assert/strict";
import { assertExit, assertHas } from "../support/assertions.ts";
import { start, suite, TempProject } from "../support/project.ts";
import { has, ON_LINUX, PYTHON, sweepIn } from "./support.ts";

const FIXTURE = { "fx/f": "b\na\n" };

Deno.test("sort -o loses its input on a full disk, and the finding replays", ON_LINUX, async () => {
  using project = new TempProject(FIXTURE);
  const swept = await sweepIn(project, ["--faults", "disk"], "sort", "-o", "f", "f");
  const { id, message } = swept.findings.find(({ kind }) => kind === "data_loss")!;
  assertHas(
    message,
    "when write 1 to f failed with ENOSPC, sort exited 2 and left f empty (was 4 bytes)",
    `--only ${id}`,
  );
  const replayed = await sweepIn(project, ["--only", id], "sort", "-o", "f", "f");
  assert.deepEqual([replayed.points, replayed.findings.map((finding) => finding.id)], [1, [id]]);
  assert.deepEqual([project.read("fx/f"), [...Deno.readDirSync(project.root)].length], ["b\na\n", 1]);
});

Deno.test("sed -i loses nothing, but litters when signalled, under a name that varies", ON_LINUX, async () => {
  using project = new TempProject(FIXTURE);
  const swept = await sweepIn(project, ["--faults", "disk,signal,power", "--jobs", "2"], "sed", "-i", "s/a/b/", "f");
  assert.deepEqual(swept.found, ["signal:litter"]);
  assert.equal(swept.findings.length, 1, "one cause is one finding");
  assert.ok(swept.findings[0].alike.length > 0);
});

Deno.test("a call at which SIGTERM kills the command never happens", ON_LINUX, async () => {
  const creates = Array.from({ length: 16 }, (_, index) => `: > ${index}`).join("; ");
  const check = `ls | wc -l >> {{repo_root}}/counts`;
  using project = new TempProject(suite(`suite.workdir = "scratch"`, {
    "test_creates.toml": `[[steps]]\nargv = ["sh", "-c", "${creates}"]\nfaults = ["signal"]\n` +
      `after_fault = [{ argv = ["sh", "-c", '${check}'] }]\n`,
  }));
  assertExit(await project.run(["-j", "1"]), 0);
  const counts = project.read("counts").trim().split("\n").map(Number).filter((files) => files < 16);
  assert.deepEqual(counts.sort((a, b) => a - b), Array.from({ length: 16 }, (_, index) => index));
});

Deno.test("gzip loses nothing", { ignore: ON_LINUX.ignore || !has("gzip") }, async () => {
  using project = new TempProject(FIXTURE);
  const swept = await sweepIn(project, ["--faults", "disk,signal"], "gzip", "f");
  assert.ok(swept.points >= 4);
  assert.ok(!swept.found.some((pair) => pair.endsWith("data_loss")), swept.stdout);
});

Deno.test("git commit's timestamps and object names cause no false finding", ON_LINUX, async () => {
  using project = new TempProject({ "fx/a": "one\n" });
  await project.git("-C", "fx", "init", "-q");
  await project.git("-C", "fx", "add", "a");
  const swept = await sweepIn(
    project,
    ["--faults", "disk", "--max-points", "14", "--jobs", "2"],
    "git",
    "commit",
    "-qm",
    "first",
  );
  assert.ok(swept.points >= 10);
  for (const { severity, kind, message } of swept.findings) {
    assertHas(
      `${severity} ${kind} ${message}`,
      /^low litter .*(tmp_obj|COMMIT_EDITMSG|logs\/|\.lock)|^medium stuck .*\.lock/,
    );
  }
});

const CALLS = `import os
def keep_going(call, *args):
    try: return call(*args)
    except OSError as error: print(call.__name__, error.errno)
source = os.open("f", os.O_RDONLY)
def fresh(name): return os.open(name, os.O_WRONLY)
keep_going(os.write, fresh("write"), b"x")
keep_going(os.pwrite, fresh("pwrite"), b"x", 0)
keep_going(os.writev, fresh("writev"), [b"x"])
keep_going(os.pwritev, fresh("pwritev"), [b"x"], 0)
keep_going(os.copy_file_range, source, fresh("copy_file_range"), 1, 0)
keep_going(os.sendfile, fresh("sendfile"), source, 0, 1)
keep_going(os.fsync, fresh("f"))
keep_going(os.fdatasync, fresh("f"))
keep_going(os.rename, "old", "renamed")
keep_going(os.open, "made", os.O_CREAT)
keep_going(os.mkdir, "folder")
keep_going(os.symlink, "f", "link")
`;

Deno.test("disk reaches each way of writing", { ignore: ON_LINUX.ignore || !has("python3") }, async () => {
  const written = ["write", "pwrite", "writev", "pwritev", "copy_file_range", "sendfile"];
  using project = new TempProject({ ...FIXTURE, "fx/calls.py": CALLS, "fx/old": "" });
  project.write(Object.fromEntries(written.map((name) => [`fx/${name}`, ""])));
  const swept = await sweepIn(project, ["--faults", "disk"], PYTHON, "-S", "calls.py");
  const expected = [
    ...written.map((name) => `write:${name}:1`),
    ...["sync:f:1", "sync:f:2", "rename:renamed:1", "create:made:1", "create:folder:1", "create:link:1"],
  ];
  const ids = swept.findings.flatMap(({ id, alike }) => [id, ...alike]);
  assert.deepEqual(ids.sort(), expected.map((point) => `silent_failure:disk:${point}`).sort());
});

Deno.test("a file that git alone deletes is not lost, if it was committed", ON_LINUX, async () => {
  const test = (fixture: string, command: string, before = "") =>
    `fixture = "../../${fixture}"
    steps = [${before}{ shell = "${command}", faults = ["denied"], accept = ["litter"] }]`;
  const modify = `{ write = "b", content = "3" }, `;
  using project = new TempProject(suite(`suite.workdir = "scratch"`, {
    "test_at_top.toml": test("fx/w", "exec git checkout -q other"),
    "test_below.toml": test("fx", "exec git -C w checkout -q other"),
    "test_modified.toml": test("fx/w", "cat b > /dev/null && exec git checkout -qf other", modify),
    "test_by_others.toml": test("fx/w", "cat b > /dev/null && rm b && exec git checkout -q other"),
  }));
  const history = `git() { command git -c user.name=a -c user.email=a@example.invalid "$@"; }
    git init -q --template= -b main fx/w; cd fx/w; echo 1 | tee a b; git add .; git commit -qm 1
    git checkout -qb other; git rm -q b; echo 22 > a; git commit -qam 2; git checkout -q main`;
  assertExit(await start(["sh", "-ec", history], project.root).finished, 0);

  const report = await project.report(["-j", "1", "--max-points", "4"]);
  const found = (name: string) => report.test(name).problems.map(({ message }) => message).join("\n");

  for (const name of ["test_at_top", "test_below"]) {
    assertHas(found(name), /exited 0 but left (?:w\/)?a unchanged/);
    assert.doesNotMatch(found(name), /b deleted|severity: high/);
  }
  for (const name of ["test_modified", "test_by_others"]) assertHas(found(name), /b deleted .* without a whole result/);

  // The sweep's own question to git is not charged to the command.
  project.write({ "badguys/config.toml": `safety = { prohibit = ["git"], allow = ["git checkout"] }` });
  const flags = ["--fixture", "fx/w", "--faults", "disk", "--path", "a", "--max-points", "1"];
  assertHas((await project.run(["sweep", ...flags, "--", "git", "checkout", "-q", "other"])).output, "1 point, ");
});
