import assert from "node:assert/strict";
import { shell } from "../fence/support.ts";
import { QUICK } from "../support/cases.ts";
import { suite, TempProject } from "../support/project.ts";
import { checkVerdicts, filesOf, sh, type Table } from "../support/tables.ts";

const COMMIT = "git rm -q a && git commit -qm gone && git cat-file -e HEAD~:a";

/** `main` has the submodule `sub`, a linked work tree within it, and one beside it. */
const MAKE_REPOS = `export GIT_AUTHOR_NAME=a GIT_COMMITTER_NAME=a EMAIL=a@example.invalid; mkdir repos; cd repos
  for name in lib main; do git init -q $name; echo a > $name/a; git -C $name add a; git -C $name commit -qm a; done
  cd main; git worktree add -q inner; git worktree add -q ../linked
  git -c protocol.file.allow=always submodule -q add ../lib sub
  cd ../lib; git worktree add -q ../hooked; mkdir -p .git/hooks; ln -s ../../gone .git/hooks/pre-push`;

const inRepos = (folder: string, script: string) => `fixture = "../../repos/${folder}"\n${sh(script)}`;

const TESTS: Table = {
  linked_work_tree: [inRepos("linked", `${COMMIT} && test "$(git branch --show-current)" = linked`)],
  work_tree_with_a_broken_hook: [inRepos("hooked", COMMIT)],
  submodule: [inRepos("main/sub", COMMIT)],
  repo_with_both: [inRepos("main", `git worktree repair && (cd sub && ${COMMIT}) && cd inner && ${COMMIT}`)],
  copy_keeps_modes: [`fixture = "plain"\n${sh("./run && test -f .hidden && echo changed > sub/file && rm run")}`],
  files_keep_their_modification_times: [`fixture = "old"\n${sh("test source -nt target")}`],
  inner_links_stay_links: [
    `fixture = "links"\n${
      sh(`for link in near absolute roundabout sub/up; do
        test -L $link && echo $link > $link && test "$(cat file)" = $link || exit 1
      done`)
    }`,
  ],
  outer_links_become_copies: [
    `fixture = "links"\n${
      sh(`for path in out_file out_folder/file out_folder/back through/file; do
        grep -q . $path && echo changed > $path || exit 1
      done; touch out_folder/new`)
    }`,
  ],
  harmless_links_stay: [`fixture = "links"\n${sh("test -L broken -a -L nowhere -a -L loop -a -L null -a -c null")}`],
  link_that_would_create_a_file: [`fixture = "creates"\n${sh("echo x > link")}`, "error", "would create"],
  link_to_a_folder_above: [`fixture = "above"\nsteps = []`, "error", "holds the fixture"],
  missing: [`fixture = "nope"\nsteps = []`, "error", "nope is not a folder", "relative to the test file"],
};

Deno.test("a fixture is a copy, and no link in it leads back to real files", async (t) => {
  using project = new TempProject({
    "shared/file": "original",
    ...suite(QUICK, {
      ...filesOf(TESTS),
      "plain/run": "#!/bin/sh\n",
      "plain/.hidden": "",
      "plain/sub/file": "original",
      "old/source": "",
      "old/target": "",
      "links/file": "original",
      "links/sub/.keep": "",
      "creates/.keep": "",
      "above/.keep": "",
    }),
  });
  Deno.utimeSync(project.path("badguys/tests/old/source"), 2000, 2000);
  Deno.utimeSync(project.path("badguys/tests/old/target"), 1000, 1000);
  const links = {
    "links/near": "file",
    "links/absolute": project.path("badguys/tests/links/file"),
    "links/roundabout": "../links/file",
    "links/sub/up": "../file",
    "links/out_file": "../../../shared/file",
    "links/out_folder": project.path("shared"),
    "links/through": "out_folder",
    "links/broken": "missing",
    "links/nowhere": project.path("no/such/folder"),
    "links/loop": "loop",
    "links/null": "/dev/null",
    "creates/link": project.path("created"),
    "above/up": "..",
    "../../shared/back": "../badguys/tests/links/file",
  };
  for (const [link, target] of Object.entries(links)) {
    Deno.symlinkSync(target, project.path(`badguys/tests/${link}`));
  }
  await shell(project, MAKE_REPOS);
  const repos = () => shell(project, "find repos -type f | sort | xargs cksum");
  const before = await repos();
  await checkVerdicts(t, await project.report(), TESTS);
  assert.equal(await repos(), before);
  for (const path of ["shared/file", "badguys/tests/links/file", "badguys/tests/plain/sub/file"]) {
    assert.equal(project.read(path), "original", path);
  }
  assert.deepEqual(["created", "shared/new", "badguys/tests/plain/run"].filter((path) => project.has(path)), [
    "badguys/tests/plain/run",
  ]);
});
