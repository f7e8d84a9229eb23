// Self-tests run the bundle, as installs do: it starts in a fraction of the time that the source takes.
// It is built once for each state of the sources, and named after their hash, so it is never stale.
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { join } from "node:path";
import { entriesOf, entryAt, removeTree } from "../../lib/base/files.ts";
import { BUNDLE_FLAGS } from "../../lib/base/locate.ts";
import { filesUnder } from "./files.ts";

/** The files and folders that decide what is in the bundle. */
const SOURCES = ["cli.ts", "mod.ts", "deno.json", "deno.lock", "lib", "testutil", "packaging", "schemas"];

/** A bundle that no test file has asked for in this time is deleted. No run takes so long. */
const KEEP_MS = 60 * 60 * 1000;

/** The bundle's own DENO_DIR, inside its folder. */
const DENO_CACHE = "deno_cache";

/** Changes whenever the bundle of the checkout at `root` would. */
export function hashOfSources(root: string): string {
  const files = SOURCES.map((name) => join(root, name))
    .flatMap((path) => Deno.statSync(path).isDirectory ? filesUnder(path) : [path])
    .filter((path) => !path.endsWith("_test.ts"));
  const hash = createHash("sha256").update(Deno.version.deno).update(Deno.readFileSync(new URL(import.meta.url)));
  for (const path of files.sort()) hash.update(`\0${path}\0`).update(Deno.readFileSync(path));
  return hash.digest("hex").slice(0, 16);
}

async function deno(root: string, ...args: string[]): Promise<string> {
  const { success, stdout, stderr } = await new Deno.Command(Deno.execPath(), { args, cwd: root }).output();
  assert.ok(success, `the CLI cannot be bundled:\n${new TextDecoder().decode(stderr)}`);
  return new TextDecoder().decode(stdout);
}

async function build(root: string, folder: string): Promise<void> {
  // In a process of its own, since the bundler's script exits when it fails.
  await deno(root, "eval", `await (await import("./packaging/bundle.ts")).bundle(Deno.args[0]);`, folder);

  // Deno keeps one compiled copy of each built-in module, whatever the V8 flags. In a shared cache, the bundle and
  // every other Deno process would keep throwing each other's away. Only the downloaded packages are shared.
  const { npmCache } = JSON.parse(await deno(root, "info", "--json"));
  Deno.mkdirSync(join(folder, DENO_CACHE));
  Deno.symlinkSync(npmCache, join(folder, DENO_CACHE, "npm"));
}

function removeUnused(cache: string): void {
  for (const { name, isDirectory } of entriesOf(cache)) {
    const path = join(cache, name);
    if (isDirectory && Date.now() - Deno.statSync(path).mtime!.getTime() > KEEP_MS) removeTree(path);
  }
}

/** The folder that holds the bundle of the checkout at `root`. It is built if need be. */
export async function bundleFolder(root: string): Promise<string> {
  const cache = join(root, "build/selftest");
  Deno.mkdirSync(cache, { recursive: true });
  // Test files load in parallel. One builds, and the others wait for it.
  using lock = Deno.openSync(join(cache, "lock"), { create: true, write: true });
  await lock.lock(true);

  while (true) {
    const hash = hashOfSources(root);
    const folder = join(cache, hash);
    if (entryAt(folder)) {
      Deno.utimeSync(folder, new Date(), new Date());
      return folder;
    }

    removeUnused(cache);
    const unfinished = join(cache, "unfinished");
    await build(root, unfinished);
    // A file that was saved meanwhile may be in it, or not.
    if (hashOfSources(root) === hash) Deno.renameSync(unfinished, folder);
  }
}

/** The arguments with which Deno starts the bundle in a folder: those that the launchers give it. */
export function denoArgsFor(folder: string): string[] {
  const importMap = `--import-map=${join(folder, "import_map.json")}`;
  return ["run", "--quiet", ...BUNDLE_FLAGS, "--node-modules-dir=manual", importMap, join(folder, "cli.js")];
}

/** The command that starts the bundle of the checkout at `root`. */
export async function bundledCli(root: string): Promise<string[]> {
  const folder = await bundleFolder(root);
  return ["/usr/bin/env", `DENO_DIR=${join(folder, DENO_CACHE)}`, Deno.execPath(), ...denoArgsFor(folder)];
}
