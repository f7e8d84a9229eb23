import { clip, count, indent } from "../base/text.ts";
import { attemptFix } from "./attempt.ts";
import { bugOf } from "./bug.ts";
import { commitFiles } from "./commit.ts";
import { commitMessage } from "./commit_message.ts";
import type { Entry, Ledger } from "./ledger.ts";
import type { Runner } from "./runners/runner.ts";
import type { Session } from "./session.ts";
import { failuresOf, idOf, type TestCase, type TestRun } from "./test_case.ts";
import { statusAfter } from "./verdict.ts";

/** One pass over the failures of a test run. */
export class Iteration {
  /** Verified, and waiting for their commit. */
  #pending: Entry[] = [];

  /** `run` is how the tests stand, and follows each verified fix. */
  constructor(
    private readonly session: Session,
    private readonly runner: Runner,
    private readonly ledger: Ledger,
    private run: TestRun,
  ) {}

  /** Whether every failure that is left is one to skip. */
  get isGreen(): boolean {
    return this.ledger.current.every(({ result }) => result.status !== "failed");
  }

  #enter(test: TestCase, unlessTried: string): void {
    const { repoRoot, config } = this.session.project;
    const bug = bugOf(test, repoRoot);
    const entry = this.ledger.add(test, bug, unlessTried);
    const texts = [bug.testName, bug.testFile, bug.filePath, bug.errorMessage];
    const pattern = config.continuousBugFix.skipPatterns.find((source) =>
      texts.some((text) => new RegExp(source).test(text))
    );
    if (pattern !== undefined) entry.result = { success: false, status: "skipped", error: `it matches ${pattern}` };
  }

  /** Takes in a verified run: the other bugs that it cured, and those that it brought to light. */
  #advance(after: TestRun): Entry[] {
    const cured = this.ledger.current.filter(({ test, result }) =>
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
    const { project, say, signal } = this.session;
    const entries = this.#pending;
    if (entries.length === 0) return;
    signal?.throwIfAborted();
    const message = commitMessage(entries.map(({ bug }) => bug), project.config.continuousBugFix.fixerCmd);
    const commitHash = await commitFiles(this.session, entries.flatMap(({ result }) => result.files ?? []), message);
    for (const entry of entries) entry.result = { ...entry.result, commitHash, commitMessage: message };
    this.#pending = [];
    say(`  committed ${commitHash.slice(0, 10)} ${message.split("\n")[0]}`);
  }

  async #fix(entry: Entry): Promise<void> {
    const { project: { repoRoot, config: { continuousBugFix } }, say, signal } = this.session;
    signal?.throwIfAborted();
    // An earlier fix may have changed how it fails.
    const target = this.run.get(idOf(entry.test));
    if (target?.status !== "failed" || target.isEcho) return;
    Object.assign(entry, { test: target, bug: bugOf(target, repoRoot) });
    say(`fixing ${target.name}: ${clip(entry.bug.errorMessage.split("\n")[0], 200)}`);
    const { result, verifiedBy } = await attemptFix(this.session, { runner: this.runner, target, before: this.run });
    Object.assign(entry, { result, isGivenUp: !verifiedBy });
    if (!verifiedBy) return say(indent(`not fixed: ${result.error}`, "  "));
    const cured = this.#advance(verifiedBy);
    say(`  verified${cured.length > 0 ? `; it also cures ${count(cured.length, "other bug")}` : ""}`);
    if (!continuousBugFix.autoCommit) return;
    this.#pending.push(entry, ...cured);
    if (continuousBugFix.commitStrategy === "one-per-bug") await this.#commit();
  }

  /** Tries each bug once, and tells whether any was fixed. */
  async work(): Promise<boolean> {
    this.ledger.beginIteration();
    for (const test of failuresOf(this.run)) this.#enter(test, "the run ended before it was fixed");
    try {
      for (const entry of [...this.ledger.current]) {
        if (entry.result.status !== "failed") continue;
        if (entry.isGivenUp) this.session.say(`not trying ${entry.test.name} again: it fails as before`);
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
    return this.ledger.current.some(({ result }) => result.success);
  }
}
