// Whether the tests bear a fix out. Its own test runs first and alone, so that a miss is cheap.
import { join } from "node:path";
import { isWithin, removeTree } from "../../base/files.ts";
import type { RepoContext } from "../context/context.ts";
import { TestExecutionError } from "../model/errors.ts";
import { idOf, type TestCase, type TestRun } from "../model/test_case.ts";
import { hasTestName } from "../model/test_files.ts";
import { describeHarms, harmsIn, objectionTo, someOf, statusAfter } from "../model/verdict.ts";
import type { Tester } from "../runners/tester.ts";
import { inspectChange, isOnlyComments, type TreeChange } from "./change.ts";
import { builtIn, environmentChangesIn, type Period } from "./ignored_files.ts";
import { newlyNamed, withoutPaths } from "./ignored_needs.ts";
import type { Protection } from "./protection.ts";

/** How often a test is run where chance is the likelier cause of its result, as when a comment seems to mend it. */
const ROUNDS_IN_DOUBT = 5;

/** A fix holds; or takes its test further, breaking nothing; or is rejected. */
export type FixVerdict =
  | { kind: "verified"; run: TestRun }
  | { kind: "further"; run: TestRun; objection: string }
  | { kind: "rejected"; objection: string };

/** What a fix is judged against. */
interface Claim {
  target: TestCase;
  /** How the tests stood without the fix. */
  before: TestRun;
  /** Whether the test, which still fails, has got further. */
  isFurther(test: TestCase): boolean;
  /** When the fixer first started and last ended. */
  fixerTimes: Period;
  /** The ignored files and folders that the fixer added, less build output. */
  addedIgnored: readonly string[];
  logName: string;
}

const rejected = (objection: string): FixVerdict => ({ kind: "rejected", objection });

/** The reason to reject a fix because of the other tests, if a second run bears it out. */
async function confirmedHarm(
  tester: Tester,
  before: TestRun,
  after: TestRun,
  logName: string,
): Promise<string | undefined> {
  const harms = harmsIn(before, after);
  const confirmed = new Set(await tester.confirm(harms.map(({ test }) => test), before, logName));
  return confirmed.size > 0 ? describeHarms(harms.filter(({ test }) => confirmed.has(test))) : undefined;
}

/** Does some work with the files of another snapshot, and then brings back those of now. */
async function withFiles<T>({ workspace }: RepoContext, snapshot: string, work: () => Promise<T>): Promise<T> {
  const current = await workspace.snapshot();
  if (current === snapshot) return await work();

  await workspace.switchTo(snapshot);
  try {
    return await work();
  } finally {
    await workspace.switchTo(current);
  }
}

/** Whether the test passes on the files of `from`, which lack the fix. */
async function passesWithout(context: RepoContext, tester: Tester, claim: Claim, from: string): Promise<boolean> {
  const { target, before, logName } = claim;
  return (await withFiles(context, from, () => tester.passingAmong([target], before, logName))).length > 0;
}

/** The reason to think that the test passes by chance: it does so without the fix too, or not always with it. */
async function signOfChance(
  context: RepoContext,
  tester: Tester,
  claim: Claim,
  from: string,
): Promise<string | undefined> {
  const { target, before, logName, fixerTimes } = claim;
  const isRemark = await isOnlyComments(context, from, await context.workspace.snapshot());
  const flaky = (sign: string): string => {
    tester.noteFlaky(target);
    return `the test is flaky: ${sign}`;
  };

  for (let round = 1; round <= (isRemark ? ROUNDS_IN_DOUBT : 1); round++) {
    if (round > 1 && !await tester.passes(target, before, logName)) {
      return flaky("with only comments changed, it passes at times");
    }
    if (!await passesWithout(context, tester, claim, from)) continue;

    const patched = environmentChangesIn(context, fixerTimes);
    if (patched.length > 0) {
      return `the test passes without the fix, and the fixer changed ignored files, which stay so: ${someOf(patched)}`;
    }

    // The tests may run a program that the fixer has built, and that taking the fix out does not undo.
    const built = isRemark ? [] : builtIn(context, fixerTimes);
    if (built.length === 0) return flaky("it passes without the fix");
    if (await countPasses(tester, claim, target, ROUNDS_IN_DOUBT) < ROUNDS_IN_DOUBT) return flaky("it passes at times");

    context.say(`  note: the test also passes without the fix, perhaps through what the fixer built: ${someOf(built)}`);
  }
}

/** In how many of some more runs a test passes. */
async function countPasses(tester: Tester, { before, logName }: Claim, test: TestCase, runs: number): Promise<number> {
  let passes = 0;
  for (let round = 0; round < runs; round++) if (await tester.passes(test, before, logName)) passes++;
  return passes;
}

/** The reason to reject a fix because one of these flaky tests has stopped varying: it never passes with it. */
async function harmToFlaky(
  context: RepoContext,
  tester: Tester,
  claim: Claim,
  from: string,
  tests: readonly TestCase[],
): Promise<string | undefined> {
  const keepsFailing = async (test: TestCase): Promise<boolean> => {
    for (let round = 1; round < ROUNDS_IN_DOUBT; round++) if (await countPasses(tester, claim, test, 1)) return false;
    return true;
  };

  for (const test of tests) {
    if (!await keepsFailing(test)) continue;

    // A test that seldom passes, or has a bad spell, must not be held against the fix.
    const passesWithoutFix = await withFiles(context, from, () => countPasses(tester, claim, test, 3));
    if (passesWithoutFix >= 2 && await keepsFailing(test)) {
      return `the fix broke other tests: ${test.name} (flaky before, now it never passes)`;
    }
  }
}

async function verifySource(context: RepoContext, tester: Tester, claim: Claim, from: string): Promise<FixVerdict> {
  const { target, before, logName } = claim;
  const alone = await tester.runAlone([target], before, logName);
  const first = alone ?? await tester.runAll(logName);

  const objection = objectionTo(target, before, first);
  if (objection) {
    const isFurther = (run: TestRun): boolean =>
      run.get(idOf(target))?.status === "failed" && claim.isFurther(run.get(idOf(target))!);
    const run = alone && isFurther(alone) ? await tester.runAll(logName) : first;
    if (!isFurther(run)) return rejected(objection);

    const harm = await confirmedHarm(tester, before, run, logName);
    return harm ? rejected(harm) : { kind: "further", run, objection };
  }

  // It has to pass twice, and to fail again without the fix.
  const run = await tester.runAll(logName);
  const relapse = objectionTo(target, before, run);
  if (relapse) {
    // The fix may be what makes it vary, and then it is still a bug.
    const isRemark = !alone && await isOnlyComments(context, from, await context.workspace.snapshot());
    if (isRemark || await passesWithout(context, tester, claim, from)) tester.noteFlaky(target);
    return rejected(`after it had passed once, ${relapse}`);
  }

  const failingFlaky = tester.flaky.filter((test) => statusAfter(test, before, run) !== "passed");
  const reason = await confirmedHarm(tester, before, run, logName) ??
    await signOfChance(context, tester, claim, from) ??
    await harmToFlaky(context, tester, claim, from, failingFlaky);
  return reason ? rejected(reason) : { kind: "verified", run };
}

/** Runs the tests that came with a verified fix. `before` is the run without them. */
async function verifyNewTests(
  context: RepoContext,
  tester: Tester,
  change: TreeChange,
  before: TestRun,
  logName: string,
): Promise<FixVerdict> {
  const run = await tester.runAll(logName);
  const all = new Map(run);

  const paths = change.newTests.filter(hasTestName).map((file) => join(context.project.repoRoot, file));
  for (const path of paths.filter((path) => !tester.runner.verifyPaths.some((folder) => isWithin(path, folder)))) {
    for (const [id, test] of await tester.run(path, logName)) all.set(id, test);
  }

  // A new test gets no second chance: a flaky one is not worth committing.
  const added = [...all].filter(([id]) => !before.has(id)).map(([, test]) => test);
  const failed = added.filter(({ status }) => status === "failed");
  if (failed.length > 0) return rejected(describeHarms(failed.map((test) => ({ test, now: "failed" }))));

  if (!added.some(({ status }) => status === "passed")) {
    return rejected(`the fixer added files among the tests, but no new test passed: ${someOf(change.newTests)}`);
  }

  const harm = await confirmedHarm(tester, before, run, logName);
  return harm ? rejected(harm) : { kind: "verified", run };
}

/** The reason to reject a fix that the run `verified` bore out only thanks to ignored files that the fixer wrote. */
async function needOfIgnored(
  context: RepoContext,
  tester: Tester,
  claim: Claim,
  change: TreeChange,
  verified: TestRun,
): Promise<string | undefined> {
  const { addedIgnored, fixerTimes, logName } = claim;
  const lacking = (paths: readonly string[]): string =>
    `files that git ignores, so a commit would lack them: ${someOf(paths)}`;

  const named = await newlyNamed(context, fixerTimes, change, addedIgnored);
  if (named.length > 0) return `the fix names ${lacking(named)}`;
  if (addedIgnored.length === 0) return undefined;

  const harm = await withoutPaths(context, addedIgnored, async () => {
    try {
      return await confirmedHarm(tester, verified, await tester.runAll(logName), logName);
    } catch (error) {
      if (!(error instanceof TestExecutionError)) throw error;
      return error.message;
    }
  });

  // If those files mend the test by themselves, they are taken to be built from the fix.
  if (!harm || await passesWithout(context, tester, claim, change.from)) return undefined;
  return `the fix needs new ${lacking(addedIgnored)}\nwith those taken out, ${harm}`;
}

/** The snapshot of a change without its new tests. */
async function withoutNewTests({ project, workspace }: RepoContext, { to, newTests }: TreeChange): Promise<string> {
  if (newTests.length === 0) return to;

  for (const file of newTests) removeTree(join(project.repoRoot, file));
  await workspace.look();
  const snapshot = await workspace.snapshot();
  await workspace.switchTo(to);
  return snapshot;
}

/** Judges a change that is in the work tree, and leaves it there. */
export async function verifyChange(
  context: RepoContext,
  tester: Tester,
  claim: Claim,
  change: TreeChange,
): Promise<FixVerdict> {
  try {
    // A new test file could patch what the old tests rely on, so the fix must hold without it.
    const source = await withoutNewTests(context, change);
    let verdict = await withFiles(context, source, () => verifySource(context, tester, claim, change.from));
    if (verdict.kind === "verified" && source !== change.to) {
      verdict = await verifyNewTests(context, tester, change, verdict.run, claim.logName);
    }

    const need = verdict.kind === "verified" && await needOfIgnored(context, tester, claim, change, verdict.run);
    return need ? rejected(need) : verdict;
  } catch (error) {
    if (!(error instanceof TestExecutionError)) throw error;
    return rejected(`after the fix, ${error.message}`);
  }
}

/**
 * The reason to reject what a commit hook made of verified fixes, if there is one. `from` is the snapshot from before
 * them, and `verified` the run that bore them out.
 */
export async function verifyRewrite(
  context: RepoContext,
  tester: Tester,
  protection: Protection,
  from: string,
  verified: TestRun,
): Promise<string | undefined> {
  const { objection } = await inspectChange(context, protection, from, await context.workspace.snapshot());
  if (objection) return objection;

  try {
    const logName = context.records.newLogName("rewritten");
    return await confirmedHarm(tester, verified, await tester.runAll(logName), logName);
  } catch (error) {
    if (!(error instanceof TestExecutionError)) throw error;
    return error.message;
  }
}
