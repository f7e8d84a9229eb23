import assert from "node:assert/strict";
import { dirname, join, relative } from "node:path";
import { ROOT } from "../support/project.ts";

const ORDER = ["model", "source", "repo", "context", "runners", "fixing", "committing", "loop"];
const TOP = join(ROOT, "lib/bugfix");

Deno.test("a folder of the fix loop imports only those before it", () => {
  const folders = [...Deno.readDirSync(TOP)].filter(({ isDirectory }) => isDirectory);
  assert.deepEqual(folders.map(({ name }) => name).sort(), ORDER.toSorted());

  for (const [rank, folder] of ORDER.entries()) {
    const allowed = ["..", ...ORDER.slice(0, rank + 1)];

    for (const { name } of Deno.readDirSync(join(TOP, folder))) {
      const file = join(TOP, folder, name);
      for (const [, path] of Deno.readTextFileSync(file).matchAll(/(?:from |import\()"(\.[^"]+)"/g)) {
        const [target] = relative(TOP, join(dirname(file), path)).split("/");
        assert.ok(allowed.includes(target), `${folder}/${name} imports ${path}`);
      }
    }
  }
});
