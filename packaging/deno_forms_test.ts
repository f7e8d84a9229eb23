import assert from "node:assert/strict";
import { entriesOf } from "../lib/base/files.ts";
import { assertExit } from "../tests/support/assertions.ts";
import { start, TempProject } from "../tests/support/project.ts";
import { freshClone, smokeTest, succeed, withoutDeno } from "./smoke.ts";

Deno.test("deno task install gives a command that outlives the clone, and needs no deno on PATH", async () => {
  using prefix = new TempProject({}, "a préfix");
  {
    using clone = await freshClone();
    const install = [Deno.execPath(), "task", "install", "--root", prefix.root];
    prefix.write({ "bin/badguys": "mine" });
    assertExit(await start(install, clone.root).finished, 1, "is another program");
    assert.equal(prefix.read("bin/badguys"), "mine");
    Deno.removeSync(prefix.path("bin/badguys"));
    prefix.write({ "lib/badguys/cli.js": "mine" });
    assertExit(await start(install, clone.root).finished, 1, "is in the way");
    assert.equal(prefix.read("lib/badguys/cli.js"), "mine");
    Deno.removeSync(prefix.path("lib/badguys"), { recursive: true });
    await succeed(install, clone.root);
    await succeed(install, clone.root);
    assert.equal(await clone.git("status", "--porcelain"), "");
    // An upgrade that fails must leave what follows a working install.
    clone.write({ "mod.ts": "export {" });
    assertExit(await start(install, clone.root).finished, 1, "deno bundle failed");
    assert.deepEqual(entriesOf(prefix.path("lib")).map(({ name }) => name), ["badguys"]);
  }
  using project = new TempProject();
  await smokeTest(prefix.path("bin/badguys"), project, withoutDeno());

  prefix.write({ "bin/badguys": prefix.read("bin/badguys").replace(/^_deno=.*/m, "_deno=/gone") });
  const orphaned = await start([prefix.path("bin/badguys")], project.root, { env: withoutDeno() }).finished;
  assertExit(orphaned, 1, "the Deno that installed badguys is gone", "fix: ");
});

// With Deno itself in place of its `denort` runtime, the step needs no download. The file that it writes cannot run.
Deno.test("deno task compile resolves the program and writes a file that holds its worker", async () => {
  using clone = await freshClone();
  const { output } = await succeed([Deno.execPath(), "task", "compile"], clone.root, {
    DENORT_BIN: Deno.execPath(),
    NO_COLOR: "1",
  });
  assert.match(output, /Embedded Files/);
  assert.ok(Deno.statSync(clone.path("build/badguys")).size > Deno.statSync(Deno.execPath()).size);
  await succeed(["grep", "-q", "-a", "runSentinel", "build/badguys"], clone.root);
  assert.equal(await clone.git("status", "--porcelain"), "");
});
