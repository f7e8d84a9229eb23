import assert from "node:assert/strict";
import { shellLine } from "../../lib/base/text.ts";
import { isRunning } from "../../lib/process/ancestry.ts";
import { assertHas, eventually } from "../support/assertions.ts";
import { CLI, start, suite, TempProject, tsTest } from "../support/project.ts";
import { sh } from "../support/tables.ts";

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
  using outside = new TempProject({ out: "" });
  const watch = start(["sh", "-c", `exec ${shellLine(CLI)} --watch >${outside.path("out")} 2>&1`], project.root);

  let seen = 0;
  /** What was printed from the last pause to the next. */
  const nextRun = async (): Promise<string> => {
    await eventually("the watch waits again", () => outside.read("out").slice(seen).includes("watching for changes"));
    // News of what the tests wrote must have time to do its harm.
    await new Promise((resolve) => setTimeout(resolve, 300));
    const text = outside.read("out").slice(seen);
    seen += text.length;
    assert.ok(text.trimEnd().endsWith("Ctrl-C stops") && text.split("watching for").length === 2, text);
    return text;
  };

  try {
    await t.step("it holds no lock while it waits", async () => {
      assertHas(await nextRun(), /PASS: test_a[^]*FAIL: test_b/);
      assert.ok(!project.has(".badguys/lock"));
    });
    await t.step("a changed helper is picked up, and the failure comes first", async () => {
      project.write({ "ignored.o": "", "badguys/tests/helper.ts": `export const program = "true";` });
      assertHas(await nextRun(), "changed: badguys/tests/helper.ts\n", /PASS: test_b[^]*PASS: test_a/, "2 passed");
      // Each log tells of the last run alone.
      for (const name of ["a", "b"]) assert.equal(project.read(`logs/test_${name}.log`).match(/^\$ /gm)?.length, 1);
    });
    await t.step("a broken config does not end it", async () => {
      project.write({ "badguys/config.toml": "[suite" });
      assertHas(await nextRun(), "invalid TOML");
      project.write({ "src/tool.txt": "bad", "badguys/config.toml": `[suite]\nlogs_dir = "logs"` });
      assertHas(await nextRun(), "FAIL: test_a");
    });
    await t.step("a save ends a run that it has made stale", async () => {
      const slow = `workdir = "scratch"\n${sh(`echo $$ > ${outside.path("pid")}; exec sleep 60`)}`;
      const startSlow = async (): Promise<number> => {
        outside.write({ pid: "" });
        project.write({ "badguys/tests/sub/test_slow.toml": slow });
        await eventually("the slow test runs", () => outside.read("pid") !== "");
        return Number(outside.read("pid"));
      };
      const first = await startSlow();
      const second = await startSlow();
      assert.ok(!isRunning(first));
      assert.doesNotMatch(outside.read("out"), /interrupted/);

      Deno.kill(watch.pid, "SIGINT");
      assert.equal((await watch.finished).code, 130);
      assert.ok(!isRunning(second) && !project.has(".badguys/lock"));
    });
  } finally {
    if (isRunning(watch.pid)) Deno.kill(watch.pid, "SIGTERM");
    await watch.finished;
  }
});
