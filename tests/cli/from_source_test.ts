// Most self-tests run the bundle. These keep the source running too, and the bundle in step with it.
import assert from "node:assert/strict";
import { assertExit } from "../support/assertions.ts";
import { hashOfSources } from "../support/bundled_cli.ts";
import { SOURCE_CLI, start, suite, TempProject, tsTest } from "../support/project.ts";

Deno.test("from source, the CLI starts its lanes and shims, and a test can import badguys", async () => {
  using project = new TempProject({
    "bin/rocket": `#!/bin/sh\n: > "$(dirname "$0")/launched"\n`,
    ...suite(`suite.workdir = "scratch"\nsafety = { mode = "portable", prohibit = ["rocket launch"] }\n`, {
      ...tsTest("test_imports", `run: () => [{ argv: ["true"] }]`, `import "badguys"; import "badguys/testutil";`),
      "test_shim.toml": `[[steps]]\nargv = ["sh", "-c", "rocket launch; true"]\n`,
    }),
  });
  const env = { PATH: `${project.path("bin")}:${Deno.env.get("PATH")}` };
  const ran = await start(SOURCE_CLI, project.root, { env }).finished;
  assertExit(ran, 1, "--- PASS: test_imports", "--- FAIL: test_shim", `rule "rocket launch"`);
  assert.ok(!project.has("bin/launched"));
});

Deno.test("any change to the sources calls for a new bundle, and a change to a unit test does not", () => {
  const sources = [
    "cli.ts",
    "mod.ts",
    "deno.json",
    "deno.lock",
    "lib/a/b.ts",
    "testutil/mod.ts",
    "packaging/a.ts",
    "schemas/a.json",
  ];
  using checkout = new TempProject(Object.fromEntries(sources.map((path) => [path, "old"])));
  const hashes = [hashOfSources(checkout.root)];
  for (const path of [...sources, "lib/added.ts"]) {
    checkout.write({ [path]: "new" });
    hashes.push(hashOfSources(checkout.root));
  }
  assert.equal(new Set(hashes).size, hashes.length);

  checkout.write({ "lib/a/b_test.ts": "new" });
  assert.equal(hashOfSources(checkout.root), hashes.at(-1));
});
