// A bundle is a folder, issue_<id>_<number>, that holds a patch and its commit message.
import { Failure } from "./failure.ts";

/** A patch on its way into the repo. */
export interface Change {
  issue: string;
  message: string;
  patch: Uint8Array;
  /** The unsuccessful bundle that it came from, if this is a rerun. */
  bundle?: string;
}

/** Where a bundle is archived. */
export type Outcome = "successful" | "unsuccessful";

interface Archived {
  path: string;
  issue: string;
  number: number;
}

/** Oldest first. They are numbered because two can be made within one tick of a file system's clock. */
function bundlesIn(outcome: Outcome): Archived[] {
  try {
    return [...Deno.readDirSync(`patches/${outcome}`)].flatMap(({ name }) => {
      const [, issue, number] = name.match(/^issue_(\d+)_(\d+)$/) ?? [];
      return issue ? [{ path: `patches/${outcome}/${name}`, issue, number: Number(number) }] : [];
    }).sort((a, b) => a.number - b.number);
  } catch (error) {
    if (error instanceof Deno.errors.NotFound) return [];
    throw error;
  }
}

/** Reads a patch file. */
export function readPatch(path: string): Uint8Array {
  try {
    return Deno.readFileSync(path);
  } catch (error) {
    const problem = error instanceof Deno.errors.NotFound ? "patch not found" : "patch is not a readable file";
    throw new Failure("usage", `${problem}: ${path}`, "give the path of a file made by git diff");
  }
}

/** The change in the latest unsuccessful bundle. */
export function latestUnsuccessful(): Change {
  const latest = bundlesIn("unsuccessful").at(-1);
  if (!latest) {
    throw new Failure(
      "notReady",
      "no bundle to rerun in patches/unsuccessful",
      "give ISSUE MESSAGE PATCH instead of -l",
    );
  }
  const { path, issue } = latest;
  return { issue, message: Deno.readTextFileSync(`${path}/message`), patch: readPatch(`${path}/patch`), bundle: path };
}

/** Writes a bundle aside, so that it can later be archived whole, by a rename. */
export function draftBundle(folder: string, { message, patch }: Change): void {
  Deno.mkdirSync(folder);
  Deno.writeTextFileSync(`${folder}/message`, message);
  Deno.writeFileSync(`${folder}/patch`, patch);
}

/** Moves a bundle into the archive, and returns its new path. */
export function archive(folder: string, issue: string, outcome: Outcome): string {
  const number = (bundlesIn(outcome).at(-1)?.number ?? 0) + 1;
  const path = `patches/${outcome}/issue_${issue}_${number}`;
  Deno.mkdirSync(`patches/${outcome}`, { recursive: true });
  Deno.renameSync(folder, path);
  return path;
}
