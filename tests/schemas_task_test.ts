import assert from "node:assert/strict";
import { ROOT, start, TempProject } from "./support/project.ts";

Deno.test("deno task schemas works with the permissions that it is given", async () => {
  using out = new TempProject();
  const ran = await start([Deno.execPath(), "task", "schemas", out.root], ROOT).finished;
  assert.equal(ran.code, 0, ran.output);
  assert.equal(out.read("test.schema.json"), Deno.readTextFileSync(`${ROOT}/schemas/test.schema.json`));
});
