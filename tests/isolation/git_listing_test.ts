import assert from "node:assert/strict";
import { ignoredAmong } from "../../lib/isolation/git_listing.ts";
import { TempProject } from "../support/project.ts";

Deno.test("a path is known to be ignored even if git prints it in quotes", async () => {
  using project = new TempProject({ ".gitignore": "*.o\n!kept*\n" });
  await project.commitAll();
  const stems = ["plain é", 'a"é', "a\\n", "a\n\t\r\x07\b\v\f", "a\x011\x1b\x7f"];
  const ignored = stems.map((stem) => project.path(`${stem}.o`));
  const others = stems.flatMap((stem) => [`${stem}.c`, `kept${stem}.o`]).map((name) => project.path(name));

  assert.deepEqual(ignoredAmong(project.root, [...ignored, ...others]), ignored);
});
