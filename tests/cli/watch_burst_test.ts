import { FolderWatch } from "../../lib/cli/watch/folder_watch.ts";
import { eventually } from "../support/assertions.ts";
import { TempProject } from "../support/project.ts";

Deno.test("a save is not lost in a burst of other changes", async () => {
  using project = new TempProject();
  const seen = new Set<string>();
  using watch = new FolderWatch((path) => seen.add(path), () => 0);
  watch.add([project.root]);

  // No news is read meanwhile, so its queue overflows.
  const names = Array.from({ length: 1500 }, (_, number) => `file${number}`);
  for (const name of names) Deno.writeTextFileSync(project.path(name), "x");
  await eventually("every file is told of", () => names.every((name) => seen.has(project.path(name))));
});
