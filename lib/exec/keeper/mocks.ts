import { basename, dirname } from "node:path";
import { attempt, isFile, isWithin } from "../../base/files.ts";
import { askGit } from "../../process/git.ts";
import type { Verdict } from "../../safety/policy.ts";
import type { Orders } from "../protocol.ts";
import { isScript } from "./is_script.ts";

const IN_PACKAGE = /\/(?:node_modules\/(?!\.bin\/)|(?:site|dist)-packages\/)/;

/**
 * A file of an installed package is the real program, even if git tracks it or the command has just installed it.
 * pip's script for a command counts too: it imports the package, and starts nothing that could be judged.
 */
export function isInstalled(path: string): boolean {
  return IN_PACKAGE.test(path) || (basename(dirname(path)) === "bin" && isFile(`${dirname(path)}/../pyvenv.cfg`));
}

/** Whether a rule comes from a preset, rather than from the user. */
export function isPreset({ source }: Verdict): boolean {
  return source.startsWith("preset ");
}

/** Tells the suite's own stand-ins for a prohibited program from the real thing. */
export class Mocks {
  readonly #tracked = new Map<string, boolean>();

  /** `isOwned` is the fence's word on whether the command may write a file. */
  constructor(
    private readonly orders: Orders,
    private readonly startedAt: number,
    private readonly isOwned?: (path: string) => boolean,
  ) {}

  /** Whether a file may run in spite of a rule. A rule of the user's own knows no mocks. */
  excuses = (file: string, verdict: Verdict): boolean => isPreset(verdict) && this.#isMock(file);

  /** Whether a path leads to a script that the command wrote, or that git tracks in this repo. */
  #isMock(path: string): boolean {
    return attempt(() => {
      const real = Deno.realPathSync(path);
      if (!isFile(real) || !isScript(real) || isInstalled(real)) return false;
      return this.#wasWritten(real) || this.#isTracked(real);
    }) ?? false;
  }

  /** Times alone would not do: a real agent may update itself while the suite runs. */
  #wasWritten(path: string): boolean {
    const { birthtime, mtime, ctime } = Deno.statSync(path);
    // File times come from a coarser clock, which may lag by one tick.
    const isNew = (time: Date | null): boolean => time !== null && time.getTime() >= this.startedAt - 10;

    // A copy may keep the old modification time, and an old file may have one in the future.
    const hasNewContent = isNew(birthtime) || (isNew(mtime) && isNew(ctime));
    if (!hasNewContent) return false;

    const { createsBelow, createsIn } = this.orders.ownership;
    return this.isOwned?.(path) ?? [...createsBelow, ...createsIn].some((folder) => isWithin(path, folder));
  }

  /** Git is asked from the file's own folder, so that the files of a submodule count. */
  #isTracked(path: string): boolean {
    const { repo } = this.orders;
    if (repo === undefined || !path.startsWith(`${repo}/`)) return false;

    if (!this.#tracked.has(path)) {
      const git = (...args: string[]): string => askGit(dirname(path), args).stdout.trim();
      const isOfRepo = git("rev-parse", "--show-toplevel") === repo ||
        git("rev-parse", "--show-superproject-working-tree") !== "";
      this.#tracked.set(path, isOfRepo && git("ls-files", "--", basename(path)) !== "");
    }
    return this.#tracked.get(path)!;
  }
}
