import assert from "node:assert/strict";
import { assertExit, assertHas } from "../support/assertions.ts";
import { assertClean, commits, loop, ONCE, planted, repo } from "./support.ts";

const MEND = "echo ok > src/$name";

/** What each fixer does before it mends its bug, and why that does not count. */
const MIX_UPS: Record<string, [script: string, objection: string]> = {
  drops_commit: ["git reset -q --hard HEAD^", "existing commits"],
  leaves_merge: ["git merge --no-commit --no-ff dev", "unfinished merge"],
  leaves_pick: ["git cherry-pick rival", "unfinished merge"],
  leaves_rebase: ["git rebase rival", "unfinished merge"],
  merges: ["git merge --no-edit dev", "existing commits"],
  // With nothing to stash, the pop takes the user's entry.
  pops_stash: ["git stash; git stash pop", "stash entry"],
  works_on_dev: [`git checkout -q dev; ${MEND}; git commit -qam wip`, "existing commits"],
};

Deno.test("the user's other branches and stashes get into no fix, and stay as they were", async (t) => {
  const names = Object.keys(MIX_UPS);
  using project = await repo(
    { ...planted(Object.fromEntries([...names, "z_branches"].map((name) => [name, "bad"]))), "notes": "first\n" },
    `case $name in\n${names.map((name) => `${name}) ${MIX_UPS[name][0]} ;;`).join("\n")}
    *) git checkout -qb topic; ${MEND}; git commit -qam wip ;;\nesac\n${MEND}`,
  );
  const commitOn = async (checkout: string[], file: string) => {
    await project.git("checkout", "-q", ...checkout);
    Deno.writeTextFileSync(`${project.root}/${file}`, `${checkout.join()}\n`);
    await project.git("add", file);
    await project.git("commit", "-qm", file);
  };
  await commitOn(["-b", "rival"], "notes");
  await commitOn(["main"], "notes");
  await commitOn(["-b", "dev"], "feature");
  await project.git("checkout", "-q", "main");
  Deno.writeTextFileSync(`${project.root}/draft`, "private\n");
  await project.git("stash", "-u", "-m", "my draft");
  const others = async () => [
    await project.git("rev-parse", "dev", "rival"),
    await project.git("branch", "--show-current"),
    await project.git("stash", "list", "--format=%H %gs"),
  ];
  const before = await others();
  const result = await loop(project, ONCE);
  assertExit(result, 1, "dev is back at", "new branch topic is still there");
  for (const [name, [, objection]] of Object.entries(MIX_UPS)) {
    await t.step(name, () => assertHas(result.bug(name).fix_result.error!, objection));
  }
  assert.deepEqual(await commits(project), [["notes"], ["src/z_branches"]]);
  assert.deepEqual(await others(), before);
  assert.doesNotMatch(await project.git("status"), /merg|rebas|cherry/);
  await assertClean(project);
});

Deno.test("a change to a file that git was told to overlook is seen, refused and rolled back", async () => {
  using project = await repo(
    { ...planted({ a: "bad", b: "bad", c: "bad" }), ".gitignore": "local*\n" },
    `case $name in a) echo true > tests/a.sh; echo > note ;; b) ${MEND} ;; c) ${MEND}; echo > local_c ;; esac`,
  );
  await project.git("update-index", "--assume-unchanged", "tests/a.sh");
  await project.git("update-index", "--skip-worktree", "src/b");
  Deno.writeTextFileSync(`${project.root}/src/b`, "private\n");
  const test = project.read("tests/a.sh");
  const result = await loop(project, ONCE);
  assertExit(result, 1, "no commit will hold them: local_c");
  assertHas(result.bug("a").fix_result.error!, "protected files: tests/a.sh");
  assertHas(result.bug("b").fix_result.error!, "skip-worktree: src/b");
  assert.deepEqual([project.read("tests/a.sh"), project.read("src/b")], [test, "private\n"]);
  assert.deepEqual(await commits(project), [["src/c"]]);
  assert.equal(await project.git("ls-files", "-v", "src/b", "tests/a.sh"), "S src/b\nh tests/a.sh");
});
