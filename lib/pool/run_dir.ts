import { dirname } from "node:path";
import { reasonOf, Refusal } from "../base/errors.ts";
import { removeTree } from "../base/files.ts";
import { cString, libc } from "../process/libc.ts";

const MAY_EXECUTE = 1; // X_OK

/** The name is short because a socket's whole path must fit in 104 bytes, of which macOS's TMPDIR takes 56. */
function makeFolder(): string {
  const draft = Deno.makeTempDirSync({ prefix: "badguys-" });
  const folder = `${dirname(draft)}/badguys-${crypto.randomUUID().slice(0, 6)}`;
  try {
    Deno.mkdirSync(folder, { mode: 0o700 });
  } catch {
    return draft;
  }
  Deno.removeSync(draft);
  return folder;
}

function create(): string {
  try {
    return Deno.realPathSync(makeFolder());
  } catch (error) {
    const isOffLimits = error instanceof Deno.errors.NotCapable;
    throw new Refusal(
      `cannot create a temporary folder: ${isOffLimits ? "Deno keeps out of /dev, /proc and /sys" : reasonOf(error)}`,
      `point TMPDIR at a writable folder${isOffLimits ? " outside them" : ""}`,
    );
  }
}

/** Why a shell would pass over the stubs and shims in this folder, and run the real programs. */
function flawOf(folder: string): string | undefined {
  if (folder.includes(":")) return "its path has a colon, so it cannot be on PATH";
  const trial = `${folder}/trial`;
  Deno.writeTextFileSync(trial, "", { mode: 0o755 });
  const canRun = libc.access(cString(trial), MAY_EXECUTE) === 0;
  Deno.removeSync(trial);
  return canRun ? undefined : "it is mounted noexec";
}

/** Makes the folder that holds a run's lanes and tests. */
export function makeRunDir(): string {
  const folder = create();
  const flaw = flawOf(folder);
  if (flaw === undefined) return folder;
  removeTree(folder);
  throw new Refusal(`stubs and shims cannot work in ${folder}: ${flaw}`, "point TMPDIR at another folder");
}
