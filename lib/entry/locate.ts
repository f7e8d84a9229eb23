import { fileURLToPath } from "node:url";

/** The programs of badguys besides its CLI. In a bundle they are JavaScript files beside this code. */
type Entry = "lane" | "sentinel" | "shim";

/** The permissions of the CLI and its lanes. There is no network among them. */
export const PERMISSIONS: readonly string[] = ["read", "write", "run", "env", "sys", "ffi"].map((name) =>
  `--allow-${name}`
);

/** As the first argument of the compiled binary, this makes it run one of the entries. */
export const ENTRY_FLAG = "--internal-entry";

const isSource = import.meta.url.endsWith(".ts");

function pathOf(relative: string): string {
  return fileURLToPath(new URL(relative, import.meta.url));
}

/** The module of an entry. */
export function entryUrl(entry: Entry): URL {
  return new URL(`./${entry}.${isSource ? "ts" : "js"}`, import.meta.url);
}

function denoRun(file: string): string[] {
  // Never the config of whatever folder it starts in, and nothing from the network.
  const modules = isSource ? ["--config", pathOf("../../deno.json"), "--frozen"] : ["--no-config", "--no-lock"];
  return [Deno.execPath(), "run", "--quiet", "--no-prompt", "--no-remote", ...modules, ...PERMISSIONS, file];
}

/** The command that starts an entry, in this form of install. */
export function entryCommand(entry: Exclude<Entry, "sentinel">): string[] {
  return Deno.build.standalone ? [Deno.execPath(), ENTRY_FLAG, entry] : denoRun(fileURLToPath(entryUrl(entry)));
}

/** The command that starts the CLI itself. */
export function cliCommand(): string[] {
  return Deno.build.standalone ? [Deno.execPath()] : denoRun(pathOf(isSource ? "../../cli.ts" : "./cli.js"));
}

/** The arguments that an entry was given. */
export function entryArgs(): string[] {
  return Deno.args[0] === ENTRY_FLAG ? Deno.args.slice(2) : Deno.args;
}
