/**
 * The packages that synchronous code loads on first use, by the name of their module in this folder. These functions
 * also put the packages in the module graph, so that Deno has fetched them before they are needed.
 */
export const ON_DEMAND = {
  picomatch: (): Promise<typeof import("./picomatch.ts")> => import("./picomatch.ts"),
  toml_ast: (): Promise<typeof import("./toml_ast.ts")> => import("./toml_ast.ts"),
};

type PackageName = keyof typeof ON_DEMAND;
type Package<Name extends PackageName> = Awaited<ReturnType<typeof ON_DEMAND[Name]>>;

const loaded: { [Name in PackageName]?: unknown } = {};

/** Loads a package ahead of need. Code that was imported by URL must do so, since `require` cannot reach there. */
export async function preloadPackage(name: PackageName): Promise<void> {
  loaded[name] ??= await ON_DEMAND[name]();
}

/** Loads a package without `await`. In the bundle, each is a file of the same name beside this code. */
export function loadPackage<Name extends PackageName>(name: Name): Package<Name> {
  if (!loaded[name]) {
    // Importing node:process or node:module would slow down every start.
    // deno-lint-ignore no-process-global
    const require = process.getBuiltinModule("node:module").createRequire(import.meta.url);
    loaded[name] = require(`./${name}${import.meta.url.endsWith(".ts") ? ".ts" : ".js"}`);
  }
  return loaded[name] as Package<Name>;
}
