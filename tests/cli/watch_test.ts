// Nothing here waits for a fixed time. Each save is one rename, so that a run never sees half of it, and a run that
// should not have started shows in the list of what set each off.
import assert from "node:assert/strict";
import { shellLine } from "../../lib/base/text.ts";
import { isRunning } from "../../lib/process/ancestry.ts";
import { assertHas, eventually } from "../support/assertions.ts";
import { CLI, start, type Started, suite, TempProject, tsTest } from "../support/project.ts";
import { sh } from "../support/tables.ts";

const PAUSE = "watching for changes; Ctrl-C stops\n";

/** `badguys --watch` in a project. `outside` is a folder that it does not watch. */
class Watch implements AsyncDisposable {
  readonly process: Started;
  #pauses = 0;

  constructor(private readonly project: TempProject, private readonly outside: TempProject) {
    outside.write({ out: "" });
    this.process = start(["sh", "-c", `exec ${shellLine(CLI)} --watch >${outside.path("out")} 2>&1`], project.root);
  }

  get output(): string {
    return this.outside.read("out");
  }

  /** What set off each run but the first. */
  get causes(): string[] {
    return [...this.output.matchAll(/^changed: (.*)$/gm)].map(([, paths]) => paths);
  }

  /** Moves a file into place, or with `moved` the new folder that holds it. */
  save(path: string, text: string, moved = path): void {
    this.outside.write({ [path]: text });
    Deno.renameSync(this.outside.path(moved), this.project.path(moved));
  }

  /** What was printed from the last pause to the next. */
  async nextRun(): Promise<string> {
    await eventually("the watch waits again", () => this.output.split(PAUSE).length > this.#pauses + 1);
    return this.output.split(PAUSE)[this.#pauses++];
  }

  /** The pid that a test leaves in `outside` once `cause` has made it run. */
  async pidAfter(cause: () => void): Promise<number> {
    this.outside.write({ pid: "" });
    cause();
    await eventually("the slow test runs", () => this.outside.read("pid").endsWith("\n"));
    return Number(this.outside.read("pid"));
  }

  async [Symbol.asyncDispose](): Promise<void> {
    if (isRunning(this.process.pid)) Deno.kill(this.process.pid, "SIGTERM");
    await this.process.finished;
  }
}

Deno.test("--watch runs again after a save, and after nothing else", async (t) => {
  using project = new TempProject({
    ...suite(`[suite]\nlogs_dir = "logs"\njobs = 1`, {
      "test_a.toml": sh("date +%N >> tracked.txt; touch new-$$.txt; grep -q good src/tool.txt"),
      ...tsTest(
        "test_b",
        `workdir: "scratch", run: () => [{ argv: [program] }]`,
        `import { program } from "./helper.ts";`,
      ),
      "helper.ts": `export const program = "false";`,
    }),
    "src/tool.txt": "good",
    "tracked.txt": "",
    ".gitignore": "*.o\n",
  });
  await project.commitAll();
  using outside = new TempProject();
  await using watch = new Watch(project, outside);

  await t.step("it holds no lock while it waits", async () => {
    assertHas(await watch.nextRun(), /PASS: test_a[^]*FAIL: test_b/);
    assert.ok(!project.has(".badguys/lock"));
  });
  await t.step("a changed helper is picked up, and the failure comes first", async () => {
    project.write({ "ignored.o": "" });
    watch.save("badguys/tests/helper.ts", `export const program = "true";`);
    assertHas(await watch.nextRun(), /PASS: test_b[^]*PASS: test_a/, "2 passed");
    // Each log tells of the last run alone.
    for (const name of ["a", "b"]) assert.equal(project.read(`logs/test_${name}.log`).match(/^\$ /gm)?.length, 1);
  });
  await t.step("a broken config does not end it", async () => {
    watch.save("badguys/config.toml", "[suite");
    assertHas(await watch.nextRun(), "invalid TOML");
    watch.save("src/tool.txt", "bad");
    assertHas(await watch.nextRun(), "invalid TOML");
    watch.save("badguys/config.toml", `[suite]\nlogs_dir = "logs"`);
    assertHas(await watch.nextRun(), "FAIL: test_a");
  });
  await t.step("a save ends a run that it has made stale", async () => {
    const path = "badguys/tests/sub/test_slow.toml";
    const slow = `workdir = "scratch"\n${sh(`echo $$ > ${outside.path("pid")}; exec sleep 100`)}`;
    const first = await watch.pidAfter(() => watch.save(path, slow, "badguys/tests/sub"));
    const second = await watch.pidAfter(() => watch.save(path, slow));
    assert.ok(!isRunning(first));
    assert.doesNotMatch(watch.output, /interrupted/);

    Deno.kill(watch.process.pid, "SIGINT");
    assert.equal((await watch.process.finished).code, 130);
    assert.ok(!isRunning(second) && !project.has(".badguys/lock"));
  });

  assert.deepEqual(watch.causes, [
    "badguys/tests/helper.ts",
    "badguys/config.toml",
    "src/tool.txt",
    "badguys/config.toml",
    "badguys/tests/sub",
    "badguys/tests/sub/test_slow.toml",
  ]);
});

Deno.test("--watch goes on seeing a folder that was made anew, or moved away and back", async () => {
  using project = new TempProject({
    ...suite("", { "test_a.toml": sh("grep -q good src/deep/tool.txt") }),
    "src/deep/tool.txt": "good",
    ".gitignore": "*.o\n",
    "empty/only.o": "",
  });
  await project.commitAll();
  using outside = new TempProject();
  await using watch = new Watch(project, outside);
  await watch.nextRun();

  /** A change may set off several runs, so this waits for the verdict of the last. */
  async function expect(verdict: string, change: () => void): Promise<void> {
    const seen = watch.output.length;
    change();
    await eventually(verdict, () => {
      const output = watch.output.slice(seen);
      return output.endsWith(PAUSE) && output.match(/(?:PASS|FAIL)(?=: test_a)/g)?.at(-1) === verdict;
    });
  }
  const edit = (text: string) => () => watch.save("src/deep/tool.txt", text);

  await expect("FAIL", () => Deno.removeSync(project.path("src"), { recursive: true }));
  await expect("PASS", () => watch.save("src/deep/tool.txt", "good", "src"));
  await expect("FAIL", edit("bad"));
  await expect("PASS", edit("good"));

  await expect("FAIL", () => Deno.renameSync(project.path("src"), project.path("aside")));
  await expect("PASS", () => Deno.renameSync(project.path("aside"), project.path("src")));
  await expect("FAIL", edit("bad"));

  await expect("PASS", () => {
    Deno.removeSync(project.path("src"), { recursive: true });
    watch.save("src/deep/tool.txt", "good", "src");
  });
  await expect("FAIL", edit("bad"));

  // No rule ignores this folder, though git lists it as ignored.
  await expect("FAIL", () => watch.save("empty/new.txt", ""));
});

Deno.test("--watch loses no save in a slow suite", async () => {
  using outside = new TempProject();
  const waits = `echo $$ > ${outside.path("pid")}; until [ -e ${outside.path("go")} ]; do sleep 0.05; done`;
  using project = new TempProject({
    ...suite(`[suite]\nworkdir = "scratch"\n[fence]\nwrite = ["${outside.root}"]`, { "test_slow.toml": sh(waits) }),
    "src/tool.txt": "",
  });
  await project.commitAll();
  await using watch = new Watch(project, outside);
  await eventually("the slow test runs", () => outside.has("pid") && outside.read("pid").endsWith("\n"));

  for (const text of ["one", "two"]) await watch.pidAfter(() => watch.save("src/tool.txt", text));
  watch.save("src/new.txt", "");
  outside.write({ go: "" });
  await eventually("the new file is named", () => watch.output.includes("src/new.txt changed while tests ran"));
  assert.deepEqual(watch.causes, ["src/tool.txt", "src/tool.txt"]);
});
