import assert from "node:assert/strict";
import { parseScript } from "./scripts.ts";

Deno.test("only an import that is certain to be loaded is listed", () => {
  const loaded = [
    `import "./a.ts";`,
    `\ufeff// x\r\nimport x from "node:fs";\r\nimport {\r\n  go,\r\n} from './a.ts'\r\ngo();`,
    `import * as all from "./a.ts"; all.api.go();`,
    `import { Client } from "./a.ts"; new Client;`,
    `import { api } from "./a.ts"; const alias = api;`,
    `export * from "./a.ts";`,
  ];
  const notLoaded = [
    `import type { go } from "./a.ts"; go();`,
    `import { Options } from "./a.ts"; const options: Options = {}; type Mine = Options;`,
    `import { main } from "./a.ts"; // main();\nconst text = "main()";`,
    `import * as all from "./a.ts"; type Mine = all.Options;`,
    `/*\nimport "./a.ts";\n*/`,
    'const fixture = `\nimport "./a.ts";`;',
  ];
  for (const source of loaded) assert.deepEqual(parseScript(source, "/t").imports, ["/t/a.ts"], source);
  for (const source of notLoaded) assert.deepEqual(parseScript(source, "/t").imports, [], source);
});

Deno.test("an assignment to a member of an import is seen", () => {
  const assigns = (code: string) => parseScript(`import { api } from "./a.ts"; ${code}`, "/t").assignsToImport;
  const patches = ["api.go = f", `api["go"] = f`, "(api as any).a.b = 1", "Object.assign(api, {})"];
  assert.deepEqual(patches.filter((code) => !assigns(code)), []);
  assert.deepEqual(["api.go === f", "mine.api.go = f", "Object.assign({}, api)"].filter(assigns), []);
});
