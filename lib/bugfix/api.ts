// Importing this needs no permission. All that does is loaded by the first call of a method.
import type { AttemptResult, BugInfo, CommitResult, ExecuteOptions, ExecutionResult, Settings } from "./model/types.ts";
import type { ApiOptions } from "./operations.ts";

/** Runs a project's tests, and reads their failures from a structured report. */
export class BugFinder {
  readonly #scope: ApiOptions;

  /** The project is by default that of the current folder. `settings` beat its `[continuous_bug_fix]`. */
  constructor(projectRoot?: string, settings: Settings = {}) {
    this.#scope = { projectRoot, settings };
  }

  /** One bug for each failure. Throws a TestExecutionError if no test ran, or the run cannot be believed. */
  async findBugs(testPath?: string): Promise<BugInfo[]> {
    return await (await import("./operations.ts")).findBugs(this.#scope, testPath);
  }
}

/** Runs the configured fixer on a bug, and judges its work by the tests. */
export class BugFixCoordinator {
  readonly #scope: ApiOptions;

  /** The project is by default that of the current folder. `settings` beat its `[continuous_bug_fix]`. */
  constructor(projectRoot?: string, settings: Settings = {}) {
    this.#scope = { projectRoot, settings };
  }

  /** Leaves a verified fix in the work tree. Any other attempt is saved as a patch and rolled back. */
  async fixBug(bug: BugInfo): Promise<AttemptResult> {
    return await (await import("./operations.ts")).fixBug(this.#scope, bug);
  }

  /** Whether a fresh run shows the bug's test passing. One that is skipped or gone has not passed. */
  async verifyFix(bug: BugInfo, testPath?: string): Promise<boolean> {
    return await (await import("./operations.ts")).verifyFix(this.#scope, bug, testPath);
  }
}

/** Commits fixes with the user's own identity and hooks. */
export class CommitManager {
  readonly #scope: ApiOptions;

  /** The project is by default that of the current folder. */
  constructor(projectRoot?: string) {
    this.#scope = { projectRoot, settings: {} };
  }

  /** Commits the files that `fixBug` changed for this object; for a bug fixed otherwise, all changed tracked files. */
  commitFix(bug: BugInfo, commitMessage?: string): Promise<CommitResult> {
    return this.commitBatch([bug], commitMessage);
  }

  /** The same for several bugs, in one commit. */
  async commitBatch(bugs: readonly BugInfo[], commitMessage?: string): Promise<CommitResult> {
    return await (await import("./operations.ts")).commit(this.#scope, bugs, commitMessage);
  }
}

/** The whole loop, as `badguys continuous-bug-fix` runs it. */
export class ContinuousBugFixer {
  readonly #scope: ApiOptions;

  /** The project is by default that of the current folder. `settings` beat its `[continuous_bug_fix]`. */
  constructor(projectRoot?: string, settings: Settings = {}) {
    this.#scope = { projectRoot, settings };
  }

  /** Prints nothing. An error is part of the result, along with what was done by then. */
  async execute(options: ExecuteOptions = {}): Promise<ExecutionResult> {
    return await (await import("./operations.ts")).execute(this.#scope, options);
  }
}
