import { join } from "node:path";
import { isWithin } from "../../base/files.ts";
import { clip, count, indent } from "../../base/text.ts";
import { commitFiles } from "../committing/commit.ts";
import { commitMessage } from "../committing/message.ts";
import type { RepoContext } from "../context/context.ts";
import { attemptFix } from "../fixing/attempt.ts";
import type { Protection } from "../fixing/protection.ts";
import { verifyRewrite } from "../fixing/verification.ts";
import { failuresOf, idOf, type TestCase, type TestRun } from "../model/test_case.ts";
import { someOf, statusAfter } from "../model/verdict.ts";
import type { Tester } from "../runners/tester.ts";
import { BugReport } from "../source/bug.ts";
import { SourceTree } from "../source/source_tree.ts";
import type { BugTracker, TrackedBug } from "./bug_tracker.ts";

/** One pass over the failures of a test run. */
export class Iteration {
  /** Verified, and waiting for their commit. */
  #pending: TrackedBug[] = [];
  /** What their fixes could not touch, and the snapshot from before the first of them. */
  #pendingSince?: { protection: Protection; files: string };
  /** How the tests stand. It follows each verified fix. */
  #run!: TestRun;
  #report!: BugReport;

  constructor(
    private readonly context: RepoContext,
    private readonly tester: Tester,
    private readonly tracker: BugTracker,
  ) {}

  /** Whether every failure that is left is one to skip. */
  get isGreen(): boolean {
    return this.tracker.current.every(({ result }) => result.status !== "failed");
  }

  #take(run: TestRun): void {
    this.#run = run;
    this.#report = new BugReport(
      run,
      new SourceTree(this.context.project.repoRoot),
      this.tester.runner.tool.rerunCommand,
    );
  }

  /** The entry of `skip_patterns` that matches a failure. */
  #skipPatternFor(test: TestCase): string | undefined {
    const { testName, testFile, filePath, errorMessage } = this.#report.bugOf(test);
    return this.context.project.config.continuousBugFix.skipPatterns.find((source) =>
      [testName, testFile, filePath, errorMessage].some((text) => new RegExp(source).test(text))
    );
  }

  /** Tracks a failure. `unlessTried` is the reason that is reported if the fixer never gets to it. */
  #enter(test: TestCase, unlessTried: string): void {
    const entry = this.tracker.add(test, this.#report.bugOf(test), unlessTried);
    const pattern = this.#skipPatternFor(test);
    if (pattern !== undefined) entry.result = { success: false, status: "skipped", error: `it matches ${pattern}` };
  }

  /** Runs the tests, and enters the failures that a second run confirms. */
  async findBugs(): Promise<void> {
    const { context: { records, say }, tester, tracker } = this;
    const { testPath, verifyPaths } = tester.runner;
    const logName = records.newLogName("tests");

    const found = await tester.run(testPath, logName);
    const failures = failuresOf(found);
    const leftOut = tester.declared?.commitTests.filter(({ file }) => isWithin(file, testPath)).length;
    say(`  ${count(found.size, "test")}, ${failures.length} failing${leftOut ? `; ${leftOut} more left out` : ""}`);

    const needsWiderRun = failures.length > 0 && verifyPaths.join() !== testPath;
    this.#take(needsWiderRun ? new Map([...await tester.runAll(logName), ...found]) : found);

    const unseen = failures.filter((test) => !tracker.isConfirmed(test) && this.#skipPatternFor(test) === undefined);
    await tester.confirm(unseen, this.#run, logName);

    tracker.beginIteration();
    for (const test of failures) if (!tester.isFlaky(test)) this.#enter(test, "the run ended before it was fixed");
    for (const entry of tracker.current) entry.isConfirmed = true;
  }

  /** Takes in a verified run: the other bugs that it cured, and those that it brought to light. */
  #advance(after: TestRun): TrackedBug[] {
    const { tester, context: { project: { repoRoot } } } = this;
    const cured = this.tracker.current.filter(({ test, result }) =>
      result.status === "failed" && !tester.isFlaky(test) && statusAfter(test, this.#run, after) === "passed"
    );

    for (const entry of cured) entry.result = { success: true, status: "cured" };
    const known = new Set(failuresOf(this.#run).map(idOf));
    const isSought = ({ file }: TestCase): boolean => !file || isWithin(join(repoRoot, file), tester.runner.testPath);
    const revealed = failuresOf(after).filter((test) =>
      !known.has(idOf(test)) && !tester.isFlaky(test) && isSought(test)
    );

    this.#take(after);
    for (const test of revealed) this.#enter(test, "it came to light during this iteration");
    return cured;
  }

  async #commit(): Promise<void> {
    const { project, say, signal } = this.context;
    const entries = this.#pending;
    if (entries.length === 0) return;

    signal?.throwIfAborted();
    const bugsThatWere = (status: string): TrackedBug["bug"][] =>
      entries.filter(({ result }) => result.status === status).map(({ bug }) => bug);
    const message = commitMessage(
      bugsThatWere("fixed"),
      project.config.continuousBugFix.fixerCmd,
      bugsThatWere("cured"),
    );

    const { protection, files: from } = this.#pendingSince!;
    const files = entries.flatMap(({ result }) => result.files ?? []);
    const verify = (): Promise<string | undefined> =>
      verifyRewrite(this.context, this.tester, protection, from, this.#run);
    const commitHash = await commitFiles(this.context, files, message, verify);

    for (const entry of entries) entry.result = { ...entry.result, commitHash, commitMessage: message };
    [this.#pending, this.#pendingSince] = [[], undefined];
    say(`  committed ${commitHash.slice(0, 10)} ${message.split("\n")[0]}`);
  }

  /** Gives a bug up, with the others of its cause, until one of their files changes. */
  #giveUp(entry: TrackedBug): void {
    const { tracker, context: { say } } = this;
    const filesOf = ({ test }: TrackedBug): string[] => [
      ...this.#report.filesOf(test),
      ...entry.attempts.flatMap(({ files }) => files),
    ];
    entry.givenUpOn = filesOf(entry);

    const related = new Set(this.#report.relatedTo(entry.test).map(idOf));
    const alike = tracker.current.filter(({ test, result, givenUpOn }) =>
      related.has(idOf(test)) && result.status === "failed" && !givenUpOn
    );

    for (const other of alike) {
      other.givenUpOn = filesOf(other);
      other.result = { ...other.result, error: `not tried: it seems to have the same cause as ${entry.test.name}` };
    }
    if (alike.length > 0) say(`  not trying ${count(alike.length, "other failure")} of the same cause`);
  }

  async #fix(entry: TrackedBug): Promise<void> {
    const { context, tester } = this;
    const { project: { config: { continuousBugFix } }, workspace, say, signal } = context;
    signal?.throwIfAborted();

    // An earlier fix may have changed how it fails.
    const target = this.#run.get(idOf(entry.test));
    if (target?.status !== "failed" || target.failsThroughStep) return;

    entry.test = target;
    entry.bug = this.#report.bugOf(target);
    say(`fixing ${target.name}: ${clip(entry.bug.errorMessage.split("\n")[0], 200)}`);

    const files = await workspace.snapshot();
    const task = { tester, target, before: this.#run, report: this.#report, attempts: entry.attempts };
    const { result, verified } = await attemptFix(context, task);
    entry.result = result;

    if (!verified) {
      say(indent(`not fixed: ${result.error}`, "  "));
      return tester.isFlaky(target) ? undefined : this.#giveUp(entry);
    }

    const cured = this.#advance(verified.run);
    this.tracker.noteFixOf(result.files!);
    say(`  verified${cured.length > 0 ? `; it also cures ${count(cured.length, "other bug")}` : ""}`);
    if (!continuousBugFix.autoCommit) return;

    this.#pending.push(entry, ...cured);
    this.#pendingSince ??= { protection: verified.protection, files };
    if (continuousBugFix.commitStrategy === "one-per-bug") await this.#commit();
  }

  /** Tries each bug once, and tells whether any was fixed. */
  async fixBugs(): Promise<boolean> {
    const entries = [...this.tracker.current];

    const givenUp = entries.filter(({ givenUpOn }) => givenUpOn);
    if (givenUp.length > 0) {
      this.context.say(
        `  not trying again, since nothing has changed for them: ${someOf(givenUp.map(({ test }) => test.name))}`,
      );
    }

    try {
      for (const entry of entries) if (entry.result.status === "failed" && !entry.givenUpOn) await this.#fix(entry);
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
