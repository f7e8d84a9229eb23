import assert from "node:assert/strict";
import { assertExit } from "../support/assertions.ts";
import { CLI, start, suite, TempProject } from "../support/project.ts";
import { commandTest, configFor, hasPrograms } from "./support.ts";

Deno.test("a TMPDIR in which shims would not work is refused", async (t) => {
  using project = new TempProject({
    "a:b/.keep": "",
    "mount/.keep": "",
    ...suite(configFor("portable"), { "test_x.toml": commandTest(["true"]) }),
  });
  await t.step("with a colon", async () => {
    assertExit(await project.run([], { env: { TMPDIR: project.path("a:b") } }), 1, "has a colon", "TMPDIR");
    assert.equal([...Deno.readDirSync(project.path("a:b"))].length, 1);
  });
  // The mount is in a namespace of its own, and goes away with the command.
  const mountThenRun = ["unshare", "-rm", "sh", "-c", `mount -t tmpfs -o noexec none mount && exec "$@"`, "sh"];
  const canMount = hasPrograms("unshare") && (await start([...mountThenRun, "true"], project.root).finished).code === 0;
  await t.step({
    name: "mounted noexec",
    ignore: !canMount,
    async fn() {
      const env = { TMPDIR: project.path("mount") };
      assertExit(await start([...mountThenRun, ...CLI], project.root, { env }).finished, 1, "mounted noexec");
    },
  });
  await t.step("under /dev", async () => {
    assertExit(await project.run([], { env: { TMPDIR: "/dev/shm" } }), 1, "/dev, /proc and /sys", "outside them");
  });
});
