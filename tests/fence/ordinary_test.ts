import assert from "node:assert/strict";
import { suite, TempProject } from "../support/project.ts";
import { checkVerdicts, filesOf, sh, type Table } from "../support/tables.ts";
import { ORDINARY } from "./ordinary.ts";
import { CAN_DROP_ROOT, giveToNobody, has, NEEDS_GUARD, reportUnder, shell } from "./support.ts";

/** These take seconds, so they run only with SELFTEST_SLOW=1. */
const SLOW = Deno.env.get("SELFTEST_SLOW") ? [] : ["go", "npm"];
/** Root can read the memory of a process that hides it, so gpg is another matter for an ordinary user. */
const RUNS = { "this user": Object.keys(ORDINARY), "nobody": ["gpg", "git_in_repo", "shell", "tmux"] };

for (const [user, names] of Object.entries(RUNS)) {
  const ignore = NEEDS_GUARD.ignore || (user === "nobody" && !CAN_DROP_ROOT);

  Deno.test(`as ${user}, ordinary work passes inside an empty fence`, { ignore }, async (t) => {
    using project = new TempProject({ "module.py": "" });
    const table: Table = {};
    for (const name of names) {
      const [needs, script] = ORDINARY[name];
      if (has(...needs) && !SLOW.includes(name)) table[name] = [sh(`set -e; REPO='${project.root}'; ${script}`)];
      else await t.step({ name, ignore: true, fn() {} });
    }

    project.write(
      suite(`suite.workdir = "scratch"\nsuite.jobs = 1\nsafety.leak_grace_seconds = 10\n[fence]`, filesOf(table)),
    );
    await project.commitAll();
    await shell(project, "touch -d yesterday module.py");
    const prefix = user === "nobody" ? await giveToNobody(project) : [];

    await checkVerdicts(t, await reportUnder(project, prefix), table);
    assert.ok(!project.has("__pycache__"));
  });
}
