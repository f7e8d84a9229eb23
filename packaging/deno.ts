import { fileURLToPath } from "node:url";
import { removeTree } from "../lib/base/files.ts";

/** The root of the checkout. */
export const ROOT: string = fileURLToPath(new URL("..", import.meta.url)).replace(/\/$/, "");

/** Runs this same Deno in the checkout. If it fails, so does the script. */
export async function deno(...args: string[]): Promise<void> {
  const { success } = await new Deno.Command(Deno.execPath(), { args, cwd: ROOT, stdin: "null" }).spawn().status;
  if (!success) fail(`deno ${args[0]} failed; its reason is above`);
}

/** Makes a folder that is removed when the script ends, also through `fail`. */
export function workFolder(prefix: string, dir?: string): string {
  const folder = Deno.makeTempDirSync({ prefix, dir });
  addEventListener("unload", () => removeTree(folder));
  return folder;
}

/** Ends the script with a message. */
export function fail(message: string): never {
  console.error(`FAIL: ${message}`);
  Deno.exit(1);
}
