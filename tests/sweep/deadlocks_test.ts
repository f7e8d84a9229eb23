import assert from "node:assert/strict";
import { PERMISSIONS } from "../../lib/base/locate.ts";
import { HAS_KERNEL_GUARD } from "../guards/support.ts";
import { assertExit } from "../support/assertions.ts";
import { CLI, ROOT, start, TempProject } from "../support/project.ts";
import { has, ON_LINUX } from "./support.ts";

// The hang that this prevents depends on timing. Its cause, a visit to Deno's code cache, does not.
Deno.test("the thread that answers held calls loads no code once it has begun", {
  ignore: ON_LINUX.ignore || !has("strace"),
}, async () => {
  using project = new TempProject({ "fx/f": "a\n" });
  const tracing = ["strace", "-f", "-y", "-o", "calls", "-e", "trace=ioctl,fcntl"];
  const flags = ["-j", "1", "--fixture", "fx", "--fence", "block", "--faults", "signal,short,power", "--path", "f"];
  const sweeping = ["sweep", ...flags, "--accept", "data_loss", "--", "sh", "-c", "echo b > f"];
  assertExit(await start([...tracing, ...CLI, ...sweeping], project.root).finished, 0, "points");

  const sentinels = new Set<string>();
  for (const line of project.read("calls").split("\n")) {
    const [thread] = line.split(" ");
    if (line.includes("NOTIF_RECV")) sentinels.add(thread);
    assert.ok(!sentinels.has(thread) || !line.includes("code_cache"), line);
  }
  assert.ok(sentinels.size > 0);
});

Deno.test("the thread that answers held calls does not hang when another frees its memory", {
  ignore: !HAS_KERNEL_GUARD,
}, async () => {
  const program = [Deno.execPath(), "run", ...PERMISSIONS, "tests/sweep/fixtures/crossed_free.js"];
  assertExit(await start(["timeout", "-s", "KILL", "30", ...program], ROOT).finished, 0, "freed 400 blocks");
});
