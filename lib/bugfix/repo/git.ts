import { join } from "node:path";
import { reasonOf } from "../../base/errors.ts";
import { entryAt } from "../../base/files.ts";
import { hostEnv } from "../../base/host_env.ts";
import { BugFixError } from "../model/errors.ts";

/** The variables that point git elsewhere, or change how it reads paths. Identity and config are the user's to set. */
const MISLEADING =
  /^GIT_(?:DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|PREFIX|NAMESPACE|(?:ALTERNATE_)?OBJECT_DIRECTOR\w+|\w+_PATHSPECS)$/;

/** The loop's own git commands must start no hook or daemon, and must accept any line endings a fixer writes. */
const BOOKKEEPING_FLAGS = [
  "core.fsmonitor=false",
  "core.hooksPath=/dev/null",
  "core.splitIndex=false",
  "submodule.recurse=false",
  "core.safecrlf=false",
]
  .flatMap((setting) => ["-c", setting]);

const OPERATIONS = ["MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "rebase-merge", "rebase-apply"];

/** Text as it stands, or paths, each of which is ended by a NUL. */
type Input = string | readonly string[];

/** Where HEAD is. */
export interface Head {
  /** Such as `refs/heads/main`; absent when detached. */
  ref?: string;
  commit: string;
}

/** Git in the top folder of one work tree, with its own index or a private one. */
export class Git {
  constructor(readonly top: string, private readonly indexFile?: string) {}

  /** The environment in which git sees this work tree and this index. */
  get env(): Record<string, string> {
    const kept = Object.entries(hostEnv()).filter(([name]) => !MISLEADING.test(name));
    return { ...Object.fromEntries(kept), ...this.indexFile && { GIT_INDEX_FILE: this.indexFile } };
  }

  async #spawn(args: readonly string[], input: Input): Promise<Deno.CommandOutput> {
    const child = new Deno.Command("git", {
      args: ["--literal-pathspecs", ...BOOKKEEPING_FLAGS, ...args],
      cwd: this.top,
      env: this.env,
      clearEnv: true,
      // In its own process group, git does not get the terminal's Ctrl-C, which could cut a rollback in half.
      detached: true,
      stdin: "piped",
      stdout: "piped",
      stderr: "piped",
    }).spawn();

    // If git does not read it all, its exit code says why.
    const parts = typeof input === "string" ? [input] : input.map((path) => `${path}\0`);
    const fed = new Blob(parts).stream().pipeTo(child.stdin).catch(() => {});
    return (await Promise.all([child.output(), fed]))[0];
  }

  /** Runs a command that must succeed, with `input` on its stdin, and returns its output less the last newline. */
  async run(args: readonly string[], input: Input = ""): Promise<string> {
    const { success, stdout, stderr } = await this.#spawn(args, input).catch((error) => {
      throw new BugFixError(`git cannot start: ${reasonOf(error)}`, "install git, and put it on PATH");
    });
    const decoder = new TextDecoder();
    if (success) return decoder.decode(stdout).replace(/\n$/, "");

    throw new BugFixError(
      `git ${args[0]} failed: ${decoder.decode(stderr).trim()}`,
      "mend what git names, and check `git status` before the next run",
    );
  }

  /** The output of a command whose failure just means "no". */
  ask(args: readonly string[]): Promise<string | undefined> {
    return this.run(args).catch(() => undefined);
  }

  /** The entries that a command prints under `-z`. */
  async list(command: string, ...args: string[]): Promise<string[]> {
    return (await this.run([command, "-z", ...args])).split("\0").filter(Boolean);
  }

  /** Puts these paths into the index as they are on disk, or takes them out if they are gone. */
  async stage(paths: readonly string[]): Promise<void> {
    if (paths.length > 0) await this.run(["update-index", "--add", "--remove", "--replace", "-z", "--stdin"], paths);
  }

  /** The paths at which two trees differ. */
  changedPaths(from: string, to: string): Promise<string[]> {
    return from === to ? Promise.resolve([]) : this.list("diff-tree", "-r", "--name-only", "--no-renames", from, to);
  }

  /** Writes the difference of two trees as a patch for `git apply`. */
  async savePatch(from: string, to: string, path: string): Promise<void> {
    await this.run(["diff-tree", "-r", "-p", "--binary", "--no-renames", `--output=${path}`, from, to]);
  }

  /** Whether a merge, rebase, revert or cherry-pick is under way. */
  async isAmidOperation(): Promise<boolean> {
    const gitDir = await this.run(["rev-parse", "--absolute-git-dir"]);
    return OPERATIONS.some((name) => entryAt(join(gitDir, name)));
  }

  /** Where HEAD is now. Its commit is empty on a branch that has none. */
  async head(): Promise<Head> {
    const [commit = "", name] = (await this.ask(["rev-parse", "HEAD", "--symbolic-full-name", "HEAD"]) ?? "")
      .split("\n");
    return { commit, ref: name === "HEAD" ? undefined : name };
  }

  /** Puts HEAD back, leaving the index and the files alone. Returns where it was, if that was elsewhere. */
  async restoreHead({ ref, commit }: Head): Promise<Head | undefined> {
    const found = await this.head();
    if (found.ref === ref && found.commit === commit) return undefined;

    await this.run(["update-ref", "--no-deref", "-m", "badguys: undo an unverified commit", ref ?? "HEAD", commit]);
    if (ref) await this.run(["symbolic-ref", "HEAD", ref]);
    return found;
  }
}
