// Builds the JavaScript that every installed form runs. Deno refuses TypeScript under node_modules, and a bundle
// also starts quicker.
import { join } from "node:path";
import { entriesOf, removeTree } from "../lib/base/files.ts";
import { ON_DEMAND } from "../lib/deps/on_demand.ts";
import { deno, ROOT, workFolder } from "./deno.ts";
import { bundledLicences } from "./licences.ts";

/** Where the npm package and the compiled binary take their code from. */
export const DIST: string = join(ROOT, "dist");

/** The bundler labels each package's code with its path in the cache, which names the builder's home and registry. */
function dropCachePaths(text: string): string {
  return text
    .replace(/^\/\/ \.\.\/.*\n/gm, "")
    // A CommonJS module becomes a method that is named after its path.
    .replace(/^ {2}"\.\.\/[^"]*\/npm\/[^/"]+\/(?=[^"]+"\()/gm, '  "');
}

/** As it starts, Deno reads every file that an `import()` names in plain text, whether or not that is ever called. */
function hideLateImports(text: string): string {
  return text.replace(/\bimport\(("\.\/[\w-]+\.js")\)/g, "import(String($1))");
}

/** Writes the bundle to a folder, in place of what was there. All its files lie side by side, and find each other so. */
export async function bundle(folder: string): Promise<void> {
  const entries = workFolder("badguys-entries-");
  const sources = {
    cli: "cli.ts",
    sentinel: "lib/entry/sentinel.ts",
    starter: "lib/entry/starter.ts",
    mod: "mod.ts",
    testutil: "testutil/mod.ts",
    ...Object.fromEntries(Object.keys(ON_DEMAND).map((name) => [name, `lib/deps/${name}.ts`])),
  };
  // The bundler mirrors the folders of its entries, so they are gathered in one.
  const paths = Object.entries(sources).map(([name, source]) => {
    const path = join(entries, `${name}.ts`);
    Deno.writeTextFileSync(path, `export * from ${JSON.stringify(join(ROOT, source))};\n`);
    return path;
  });
  removeTree(folder);
  await deno("bundle", "--quiet", "--platform=deno", "--code-splitting", "--outdir", folder, ...paths);
  for (const { name } of entriesOf(folder)) {
    const file = join(folder, name);
    Deno.writeTextFileSync(file, hideLateImports(dropCachePaths(Deno.readTextFileSync(file))));
  }
  for (const name of ["config.schema.json", "test.schema.json", "setup.schema.json"]) {
    Deno.copyFileSync(join(ROOT, "schemas", name), join(folder, name));
  }
  const imports = { "badguys": "./mod.js", "badguys/testutil": "./testutil.js" };
  Deno.writeTextFileSync(join(folder, "import_map.json"), `${JSON.stringify({ imports }, null, 2)}\n`);
  Deno.writeTextFileSync(join(folder, "THIRD_PARTY_LICENSES"), bundledLicences());
  // Whatever package the folder lies in, these files are modules.
  Deno.writeTextFileSync(join(folder, "package.json"), `{ "type": "module" }\n`);
}
