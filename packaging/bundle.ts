// Builds the JavaScript that every installed form runs. Deno refuses TypeScript under node_modules, and a bundle
// also starts quicker.
import { join } from "node:path";
import { entriesOf, removeTree } from "../lib/base/files.ts";
import { ON_DEMAND } from "../lib/deps/on_demand.ts";
import { deno, ROOT, workFolder } from "./deno.ts";
import { bundledLicences } from "./licences.ts";

/** Where the npm package and the compiled binary take their code from. */
export const DIST: string = join(ROOT, "dist");

/**
 * The files to make, by what runs them. Built as one, they would be cut into every piece that two of them share, and
 * each file costs a quarter of a millisecond to load.
 */
const PROGRAMS: readonly Readonly<Record<string, string>>[] = [
  { cli: "cli.ts" },
  // Test code must get the same classes as its lane has.
  { lane: "lib/entry/lane.ts", mod: "mod.ts", testutil: "testutil/mod.ts" },
  { sentinel: "lib/entry/sentinel.ts" },
  { keeper: "lib/entry/keeper.ts", starter: "lib/entry/starter.ts", shim: "lib/entry/shim.ts" },
  Object.fromEntries(Object.keys(ON_DEMAND).map((name) => [name, `lib/deps/${name}.ts`])),
];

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

/** cli.ts can become one of the programs in `entry/`. Those are built apart, under the same names. */
function pointAtPrograms(text: string): string {
  return text.replace(/\bimport\("[^"]*\/lib\/entry\/(\w+)\.ts"\)/g, 'import("./$1.js")');
}

async function buildProgram(sources: Readonly<Record<string, string>>, folder: string): Promise<void> {
  // The bundler mirrors the folders of its entries, so they are gathered in one.
  const entries = workFolder("badguys-entries-");
  const paths = Object.entries(sources).map(([name, source]) => {
    const path = join(entries, `${name}.ts`);
    Deno.writeTextFileSync(path, `export * from ${JSON.stringify(join(ROOT, source))};\n`);
    return path;
  });

  const leftOut = "cli" in sources ? ["--external", "./lib/entry/*"] : [];
  await deno("bundle", "--quiet", "--platform=deno", "--code-splitting", ...leftOut, "--outdir", folder, ...paths);
}

/** Writes the bundle to a folder, in place of what was there. All its files lie side by side, and find each other so. */
export async function bundle(folder: string): Promise<void> {
  removeTree(folder);
  for (const sources of PROGRAMS) await buildProgram(sources, folder);
  for (const { name } of entriesOf(folder)) {
    const file = join(folder, name);
    Deno.writeTextFileSync(file, hideLateImports(pointAtPrograms(dropCachePaths(Deno.readTextFileSync(file)))));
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
