import { Buffer } from "node:buffer";
import { join, resolve } from "node:path";
import { reasonOf } from "../../base/errors.ts";
import { attempt, entryAt } from "../../base/files.ts";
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

/** Commands that change nothing, and so can be cut short and run again. */
const READ_ONLY = new Set(["status", "diff-tree", "rev-parse", "ls-files", "for-each-ref", "var", "cat-file"]);

const OPERATIONS = ["MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD", "rebase-merge", "rebase-apply"];

/** Text as it stands, or paths, each of which is ended by a NUL. */
type Input = string | readonly string[];

/** Where HEAD is. */
export interface Head {
  /** Such as `refs/heads/main`; absent when detached. */
  ref?: string;
  commit: string;
}

/** Git in the top folder of one work tree. `variables` can give it a private index or git folder. */
export class Git {
  /** The environment in which git sees this work tree and this index. */
  readonly env: Record<string, string>;

  constructor(readonly top: string, variables: Record<string, string> = {}) {
    const kept = Object.entries(hostEnv()).filter(([name]) => !MISLEADING.test(name));
    this.env = { ...Object.fromEntries(kept), ...variables };
  }

  /**
   * In its own process group, git does not get the terminal's Ctrl-C, which could cut a rollback in half. That way of
   * starting it costs several times as much, so a command that can be repeated tries the cheap way first.
   */
  async #execute(args: readonly string[], input: Input): Promise<Deno.CommandOutput> {
    const first = READ_ONLY.has(args[0]) ? await this.#spawn(args, input, false) : undefined;
    return first && !first.signal ? first : await this.#spawn(args, input, true);
  }

  async #spawn(args: readonly string[], input: Input, detached: boolean): Promise<Deno.CommandOutput> {
    const child = new Deno.Command("git", {
      args: ["--literal-pathspecs", ...BOOKKEEPING_FLAGS, ...args],
      cwd: this.top,
      env: this.env,
      clearEnv: true,
      detached,
      stdin: input.length > 0 ? "piped" : "null",
      stdout: "piped",
      stderr: "piped",
    }).spawn();
    if (input.length === 0) return await child.output();

    // If git does not read it all, its exit code says why.
    const parts = typeof input === "string" ? [input] : input.map((path) => `${path}\0`);
    const fed = new Blob(parts).stream().pipeTo(child.stdin).catch(() => {});
    return (await Promise.all([child.output(), fed]))[0];
  }

  /** Runs a command that must succeed, with `input` on its stdin, and returns its output less the last newline. */
  async run(args: readonly string[], input: Input = ""): Promise<string> {
    const { success, stdout, stderr } = await this.#execute(args, input).catch((error) => {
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

  /** Writes the difference of two trees as a patch for `git apply`; with `paths`, at those alone. */
  async savePatch(from: string, to: string, file: string, paths: readonly string[] = []): Promise<void> {
    await this.run(["diff-tree", "-r", "-p", "--binary", "--no-renames", `--output=${file}`, from, to, "--", ...paths]);
  }
}

/** The user's own repository. Starting git is most of the loop's own cost, so what plain files tell is read there. */
export class Repository extends Git {
  #knownIndex?: { bytes: Uint8Array; tree: string };

  /** `gitDir` belongs to this work tree, and `commonDir` to all of the repository's. */
  private constructor(top: string, readonly gitDir: string, readonly commonDir: string) {
    super(top);
  }

  static async open(top: string): Promise<Repository> {
    const folders = await new Git(top).run(["rev-parse", "--git-dir", "--git-common-dir"]);
    const [gitDir, commonDir] = folders.split("\n").map((folder) => resolve(top, folder));
    return new Repository(top, gitDir, commonDir);
  }

  /** Whether a merge, rebase, revert or cherry-pick is under way. */
  isAmidOperation(): boolean {
    return OPERATIONS.some((name) => entryAt(join(this.gitDir, name)));
  }

  /** The index as a tree. Throws if it holds a conflict. */
  async indexTree(): Promise<string> {
    const read = (): Uint8Array => attempt(() => Deno.readFileSync(join(this.gitDir, "index"))) ?? new Uint8Array();
    if (this.#knownIndex && Buffer.compare(this.#knownIndex.bytes, read()) === 0) return this.#knownIndex.tree;

    const tree = await this.run(["write-tree"]);
    this.#knownIndex = { bytes: read(), tree };
    return tree;
  }

  /** Where HEAD is now. Its commit is empty on a branch that has none. */
  async head(): Promise<Head> {
    const lineOf = (path: string): string => attempt(() => Deno.readTextFileSync(path).trim()) ?? "";
    const pointer = lineOf(join(this.gitDir, "HEAD"));
    const ref = pointer.match(/^ref: (refs\/heads\/.+)$/)?.[1];
    const loose = ref ? lineOf(join(this.commonDir, ref)) : pointer;
    if (/^[0-9a-f]{40,64}$/.test(loose)) return { commit: loose, ref };

    const answer = await this.ask(["rev-parse", "HEAD", "--symbolic-full-name", "HEAD"]);
    const [commit = "", name] = (answer ?? "").split("\n");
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
