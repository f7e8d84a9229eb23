import assert from "node:assert/strict";
import * as z from "../deps/zod.ts";
import { table, TOML } from "./schema.ts";
import { validate } from "./validate.ts";

Deno.test("an unknown key is reported whole and on its line, whatever it holds", () => {
  const schema = table(TOML, { name: z.string() });
  for (const key of ['a"b', "a\nfix: b"]) {
    const toml = `name = "x"\n${JSON.stringify(key)} = 1`;
    assert.throws(() => validate(schema, { name: "x", [key]: 1 }, { label: "f", toml }), {
      message: `f:2: unknown key "${key}"`,
      fix: "use one of: name",
    });
  }
});

Deno.test("a union blames the alternative with a key like the misspelt one", () => {
  const schema = z.union([
    table(TOML, { path: z.string().optional() }),
    table(TOML, { stdout: z.string().optional() }),
  ]);
  assert.throws(() => validate(schema, { stdot: "a" }, { label: "f" }), { fix: 'did you mean "stdout"?' });
});
