import assert from "node:assert/strict";
import { suite, TempProject } from "../support/project.ts";
import { checkVerdicts, filesOf, sh, type Table } from "../support/tables.ts";
import { ORDINARY } from "./ordinary.ts";
import { has, reportBy, shell, testAsEachUser } from "./support.ts";

/** These take seconds, so they run only with SELFTEST_SLOW=1. */
const SLOW = Deno.env.get("SELFTEST_SLOW") ? [] : ["go", "npm"];
/** Root can read the memory of a process that hides it, so gpg is another matter for an ordinary user. */
const AFTER_DROPPING_ROOT = ["gpg", "git_in_repo", "shell", "tmux"];

testAsEachUser("ordinary work passes inside an empty fence", async (t, handOver, isNobody) => {
  using project = new TempProject({ "module.py": "" });
  const table: Table = {};
  for (const name of isNobody ? AFTER_DROPPING_ROOT : Object.keys(ORDINARY)) {
    const [needs, script] = ORDINARY[name];
    if (has(...needs) && !SLOW.includes(name)) table[name] = [sh(`set -e; REPO='${project.root}'; ${script}`)];
    else await t.step({ name, ignore: true, fn() {} });
  }

  project.write(
    suite(`suite.workdir = "scratch"\nsuite.jobs = 1\nsafety.leak_grace_seconds = 10\n[fence]`, filesOf(table)),
  );
  await project.commitAll();
  await shell(project, "touch -d yesterday module.py");
  const { cli } = await handOver(project);

  await checkVerdicts(t, await reportBy(project, cli), table);
  assert.ok(!project.has("__pycache__"));
});
