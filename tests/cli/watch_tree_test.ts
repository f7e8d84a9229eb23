import assert from "node:assert/strict";
import { WatchedTree } from "../../lib/cli/watch/tree.ts";
import { TempProject } from "../support/project.ts";

Deno.test("--watch knows what git ignores among paths that came later, even once they are gone", async () => {
  using project = new TempProject({ ".gitignore": "*.o\nbuild/\n" });
  await project.commitAll();
  const tree = new WatchedTree({ repoRoot: project.root, configPath: project.path("badguys/config.toml") }, []);
  project.write({ 'a"b.o': "", "new.c": "", "file/build": "" });

  const names = ['a"b.o', "gone.o", "build", "new.c", "gone.c", "file/build"];
  assert.deepEqual(names.filter((name) => tree.isNewlyIgnored(project.path(name))), ['a"b.o', "gone.o", "build"]);

  project.write({ ".gitignore": "*.o\r\n\r\n" });
  assert.deepEqual(["gone.o", "gone.c"].filter((name) => tree.isNewlyIgnored(project.path(name))), ["gone.o"]);
});
