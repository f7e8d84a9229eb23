import assert from "node:assert/strict";
import { shellLine } from "../../lib/base/text.ts";
import { findProgram } from "../../lib/process/find_program.ts";
import { eventually } from "../support/assertions.ts";
import { QUICK } from "../support/cases.ts";
import { CLI, start, suite, TempProject } from "../support/project.ts";
import { sh } from "../support/tables.ts";

const ignore = findProgram("tmux", Deno.env.get("PATH") ?? "", "/") === undefined;

Deno.test("a terminal shows one live line, which fits it and leaves no trace", { ignore }, async () => {
  const waits = sh("until [ -e {{repo_root}}/go ]; do sleep 0.05; done");
  using project = new TempProject(suite(QUICK, {
    "test_a.toml": sh("printf '\\033[2J'; exit 1"),
    "test_b.toml": waits,
    [`test_c${"c".repeat(60)}.toml`]: waits,
  }));
  const tmux = async (...args: string[]) =>
    (await start(["tmux", "-f", "/dev/null", "-S", "socket", ...args], project.root).finished).stdout;
  const screen = () => tmux("capture-pane", "-p", "-S", "-");
  await tmux("new-session", "-d", "-x", "60", "-y", "50", `${shellLine([...CLI, "-j", "3"])}; sleep 60`);
  try {
    const live = /^\[1\/3\] 1 failed; running: test_b, test_c+\n*$(?![^])/m;
    await eventually("the live line is the last", async () => live.test(await screen()));
    project.write({ go: "" });
    await eventually("the run has ended", async () => (await screen()).includes("2 passed, 1 failed"));
    assert.doesNotMatch(await screen(), /running:/);
    assert.match(await screen(), /^--- FAIL: test_a[^]*\| \\x1b\[2J/m);
  } finally {
    project.write({ go: "" });
    await tmux("kill-server");
  }
});
