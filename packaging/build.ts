// Builds what the npm package ships: the bundle, and its types.
import { dirname, join } from "node:path";
import { replaceFile } from "../lib/base/files.ts";
import { bundle, DIST } from "./bundle.ts";
import { deno, fail, workFolder } from "./deno.ts";

const ENTRIES = ["mod.ts", "testutil/mod.ts"];

/** Copies the declarations that the entries lead to, with imports that any TypeScript resolves. */
function copyDeclarations(from: string, to: string): void {
  const modules = new Set(ENTRIES);
  for (const module of modules) {
    const file = module.replace(/\.ts$/, ".d.ts");
    const text = Deno.readTextFileSync(join(from, file)).replace(/^\/\/\/ <amd-module .*\n/, "");
    if (text.includes('"npm:')) fail(`the public types lead to ${module}, and so to a package that users lack`);
    const portable = text.replace(/(from |import\()"(\.[^"]+)\.ts"/g, (_, keyword: string, path: string) => {
      modules.add(join(dirname(module), `${path}.ts`));
      return `${keyword}"${path}.js"`;
    });
    replaceFile(join(to, file), portable);
  }
}

await bundle(DIST);
const emitted = workFolder("badguys-types-");
await deno("transpile", "--quiet", "--declaration", "--outdir", emitted, ...ENTRIES);
copyDeclarations(emitted, join(DIST, "types"));
