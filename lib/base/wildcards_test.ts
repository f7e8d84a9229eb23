import assert from "node:assert/strict";
import { dirname } from "node:path";
import { removeTree } from "./files.ts";
import { firstMatch } from "./wildcards.ts";

Deno.test("a glob takes the usual syntax, and misses no file", () => {
  const root = Deno.makeTempDirSync({ prefix: "glob[ab]" });
  for (const file of ["a/b/x.tmp", ".cache/.y.lock", "v1", "app/[id]/page.c"]) {
    Deno.mkdirSync(dirname(`${root}/${file}`), { recursive: true });
    Deno.writeTextFileSync(`${root}/${file}`, "");
  }
  Deno.symlinkSync("..", `${root}/a/loop`);

  const rows = [
    ["**/*.tmp", "a/b/x.tmp"],
    ["**.tmp", "a/b/x.tmp"],
    ["a/**", "a/b"],
    ["**/v?", "v1"],
    ["*/*.lock", ".cache/.y.lock"],
    ["{c,a/b}/x.{bak,tmp}", "a/b/x.tmp"],
    ["v[0-9]", "v1"],
    ["app/[id]/*.c", "app/[id]/page.c"],
    ["v[!0-9]"],
    ["*.tmp"],
    ["v1/*"],
    ["**/*.bak"],
  ];
  try {
    for (const [glob, match] of rows) assert.equal(firstMatch(`${root}/${glob}`, root), match && `${root}/${match}`);
  } finally {
    removeTree(root);
  }
});
