// This loads before anything else, so it must stay free of node: modules.

/** The permissions of the CLI and its lanes. There is no network among them. */
export const PERMISSIONS: readonly string[] = ["read", "write", "run", "env", "sys", "ffi"].map((name) =>
  `--allow-${name}`
);

/**
 * Deno's flags for the bundle. Compiling all at once puts all in Deno's code cache, which takes a fifth off start-up.
 * Every process that runs those files needs the same V8 flags, or each would throw the other's cache away. A young
 * generation of a fixed size spares a short run its collections, and a long one a third of its memory.
 */
export const BUNDLE_FLAGS: readonly string[] = [
  "--no-prompt",
  "--no-config",
  "--no-lock",
  "--v8-flags=--no-lazy,--min-semi-space-size=8,--max-semi-space-size=8",
  ...PERMISSIONS,
];

/** As the first argument of the bundled CLI, this makes it run one of the programs in `entry/`. */
export const ENTRY_FLAG = "--internal-entry";

const isSource = import.meta.url.endsWith(".ts");

function pathOf(relative: string): string {
  return decodeURIComponent(new URL(relative, import.meta.url).pathname);
}

/** The module of a second thread. */
export function workerUrl(name: "sentinel" | "starter"): URL {
  return new URL(isSource ? `../entry/${name}.ts` : `./${name}.js`, import.meta.url);
}

/** One of the JSON Schemas that every install ships. */
export function schemaPath(name: string): string {
  return pathOf(isSource ? `../../schemas/${name}` : `./${name}`);
}

/** Never the config of whatever folder it starts in, and nothing from the network. */
function denoRun(file: string): string[] {
  const flags = isSource
    ? ["--no-prompt", "--config", pathOf("../../deno.json"), "--frozen", ...PERMISSIONS]
    : [...BUNDLE_FLAGS, "--node-modules-dir=manual", "--import-map", pathOf("./import_map.json")];
  return [Deno.execPath(), "run", "--quiet", "--no-remote", ...flags, file];
}

/** The command that starts the CLI itself, in this form of install. */
export function cliCommand(): string[] {
  return Deno.build.standalone ? [Deno.execPath()] : denoRun(pathOf(isSource ? "../../cli.ts" : "./cli.js"));
}

/** The command that starts one of the other programs. */
export function entryCommand(entry: "lane" | "shim" | "keeper"): string[] {
  if (Deno.build.standalone) return [...cliCommand(), ENTRY_FLAG, entry];
  return denoRun(pathOf(isSource ? `../entry/${entry}.ts` : `./${entry}.js`));
}

/** The arguments that an entry was given. */
export function entryArgs(): string[] {
  return Deno.args[0] === ENTRY_FLAG ? Deno.args.slice(2) : Deno.args;
}
