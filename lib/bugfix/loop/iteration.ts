import { clip, count, indent } from "../../base/text.ts";
import { commitFiles } from "../committing/commit.ts";
import { commitMessage } from "../committing/message.ts";
import type { RepoContext } from "../context/context.ts";
import { attemptFix } from "../fixing/attempt.ts";
import { bugOf } from "../model/bug.ts";
import { failuresOf, idOf, type TestCase, type TestRun } from "../model/test_case.ts";
import { statusAfter } from "../model/verdict.ts";
import type { TestRunner } from "../runners/runner.ts";
import type { BugTracker, TrackedBug } from "./bug_tracker.ts";

/** One pass over the failures of a test run. */
export class Iteration {
  /** Verified, and waiting for their commit. */
  #pending: TrackedBug[] = [];

  /** `run` is how the tests stand, and follows each verified fix. */
  constructor(
    private readonly context: RepoContext,
    private readonly runner: TestRunner,
    private readonly tracker: BugTracker,
    private run: TestRun,
  ) {}

  /** Whether every failure that is left is one to skip. */
  get isGreen(): boolean {
    return this.tracker.current.every(({ result }) => result.status !== "failed");
  }

  /** Tracks a failure. `unlessTried` is the reason that is reported if the fixer never gets to it. */
  #enter(test: TestCase, unlessTried: string): void {
    const { repoRoot, config } = this.context.project;
    const bug = bugOf(test, repoRoot);
    const entry = this.tracker.add(test, bug, unlessTried);
    const texts = [bug.testName, bug.testFile, bug.filePath, bug.errorMessage];
    const pattern = config.continuousBugFix.skipPatterns.find((source) =>
      texts.some((text) => new RegExp(source).test(text))
    );
    if (pattern !== undefined) entry.result = { success: false, status: "skipped", error: `it matches ${pattern}` };
  }

  /** Takes in a verified run: the other bugs that it cured, and those that it brought to light. */
  #advance(after: TestRun): TrackedBug[] {
    const cured = this.tracker.current.filter(({ test, result }) =>
      result.status === "failed" && statusAfter(test, this.run, after) === "passed"
    );

    for (const entry of cured) entry.result = { success: true, status: "cured" };
    const known = new Set(failuresOf(this.run).map(idOf));
    const revealed = failuresOf(after).filter((test) => !known.has(idOf(test)));

    for (const test of revealed) this.#enter(test, "it came to light during this iteration");
    this.run = after;
    return cured;
  }

  async #commit(): Promise<void> {
    const { project, say, signal } = this.context;
    const entries = this.#pending;
    if (entries.length === 0) return;

    signal?.throwIfAborted();
    const message = commitMessage(entries.map(({ bug }) => bug), project.config.continuousBugFix.fixerCmd);
    const commitHash = await commitFiles(this.context, entries.flatMap(({ result }) => result.files ?? []), message);

    for (const entry of entries) entry.result = { ...entry.result, commitHash, commitMessage: message };
    this.#pending = [];
    say(`  committed ${commitHash.slice(0, 10)} ${message.split("\n")[0]}`);
  }

  async #fix(entry: TrackedBug): Promise<void> {
    const { project, say, signal } = this.context;
    const { repoRoot } = project;
    const { continuousBugFix } = project.config;
    signal?.throwIfAborted();

    // An earlier fix may have changed how it fails.
    const target = this.run.get(idOf(entry.test));
    if (target?.status !== "failed" || target.failsThroughStep) return;

    entry.test = target;
    entry.bug = bugOf(target, repoRoot);
    say(`fixing ${target.name}: ${clip(entry.bug.errorMessage.split("\n")[0], 200)}`);
    const { result, verifiedBy } = await attemptFix(this.context, { runner: this.runner, target, before: this.run });
    entry.result = result;
    entry.isGivenUp = !verifiedBy;
    if (!verifiedBy) return say(indent(`not fixed: ${result.error}`, "  "));

    const cured = this.#advance(verifiedBy);
    say(`  verified${cured.length > 0 ? `; it also cures ${count(cured.length, "other bug")}` : ""}`);
    if (!continuousBugFix.autoCommit) return;

    this.#pending.push(entry, ...cured);
    if (continuousBugFix.commitStrategy === "one-per-bug") await this.#commit();
  }

  /** Tries each bug once, and tells whether any was fixed. */
  async work(): Promise<boolean> {
    this.tracker.beginIteration();

    for (const test of failuresOf(this.run)) this.#enter(test, "the run ended before it was fixed");

    try {
      for (const entry of [...this.tracker.current]) {
        if (entry.result.status !== "failed") continue;
        if (entry.isGivenUp) this.context.say(`not trying ${entry.test.name} again: it fails as before`);
        else await this.#fix(entry);
      }

      await this.#commit();
    } catch (error) {
      const why = "its fix was verified but not committed, and is in the work tree";

      for (const entry of this.#pending) {
        entry.result = { ...entry.result, success: false, status: "failed", error: why };
      }

      throw error;
    }

    return this.tracker.current.some(({ result }) => result.success);
  }
}
