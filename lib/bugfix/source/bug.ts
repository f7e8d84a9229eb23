import { shapeOf, steadyMessage } from "../model/message.ts";
import { failuresOf, idOf, type TestCase, type TestRun } from "../model/test_case.ts";
import { isTestFile } from "../model/test_files.ts";
import type { BugInfo } from "../model/types.ts";
import { framesOf } from "./frames.ts";
import type { SourceLine, SourceTree } from "./source_tree.ts";
import { type Suspect, suspectsOf } from "./suspects.ts";
import { TestCodeDetector } from "./test_code.ts";

const MOST_SUSPECTS = 5;
const MOST_RELATED = 50;

/** Two tests that get a wrong value from one function may well show two bugs. This many hardly do. */
const CROWD = 3;

/** What can be told of a failure from its traceback and the project's code. */
interface Diagnosis {
  testFile: string;
  /** The innermost frame in source code. */
  sourceFrame?: SourceLine;
  /** How far into its own code the test got. A fix above the test does not change this. */
  reach?: number;
  /** Every file that may hold the bug, likeliest first. */
  suspects: Suspect[];
  /** The line of the test file, for when there is no suspect. */
  testLine?: number;
  /** Equal for failures of one cause, given at least `quorum` of them. */
  cause?: { key: string; quorum: number };
}

function causeOf(test: TestCase, { sourceFrame, testLine, testFile, suspects }: Diagnosis): Diagnosis["cause"] {
  const shape = shapeOf(test.message);
  if (sourceFrame) return { key: `${sourceFrame.file}:${sourceFrame.line} ${shape}`, quorum: 2 };
  if (test.isWholeFile) return { key: steadyMessage(test.message), quorum: CROWD };

  const [{ file, line } = { file: testFile, line: testLine }] = suspects;
  const isLocated = suspects.length > 0 || line !== undefined;
  return isLocated
    ? { key: `${file}:${line} ${line ? shape : steadyMessage(test.message)}`, quorum: CROWD }
    : undefined;
}

/** Reads a failure against the code as it was when the test ran. */
export function diagnose(test: TestCase, tree: SourceTree, code?: TestCodeDetector): Diagnosis {
  const frames = framesOf(test.traceback, test.file, tree);
  const testFile = test.file || (frames.findLast(({ file }) => isTestFile(file)) ?? frames.at(-1))?.file || "";

  const testCode = code ?? new TestCodeDetector(tree, testFile);
  const testFrames = frames.filter((frame) => testCode.isAt(frame));
  const sourceFrames = frames.filter((frame) => !testCode.isAt(frame));
  const own = testFrames.filter(({ file }) => file === testFile);

  // Go goes on after a failed check, so its first line counts. Elsewhere the last frame is the test's own.
  const reached = /\.(?:go|rs)$/.test(testFile) ? own[0] : own.at(-1);
  const guesses = suspectsOf({ test, testFile, testFrames }, tree, testCode);
  const byFile = Map.groupBy<string, Suspect>([...sourceFrames, ...guesses], ({ file }) => file);

  const diagnosis: Diagnosis = {
    testFile,
    sourceFrame: sourceFrames[0],
    reach: reached ? reached.line - (test.line ?? 0) : test.failedAt,
    suspects: [...byFile.values()].map(([first]) => first),
    testLine: own[0]?.line ?? test.failedAt ?? test.line,
  };
  return { ...diagnosis, cause: causeOf(test, diagnosis) };
}

/** Whether a test that still fails now does so at a later point, as when the first of two bugs is mended. */
export function failsLater(before: [TestCase, Diagnosis], after: [TestCase, Diagnosis]): boolean {
  const [[oldTest, old], [newTest, now]] = [before, after];
  if (old.reach !== now.reach) return (now.reach ?? -Infinity) > (old.reach ?? Infinity);
  if (!old.sourceFrame || steadyMessage(oldTest.message) === steadyMessage(newTest.message)) return false;

  // At the same line of the test, the call that threw has got further, or has returned.
  return now.sourceFrame?.file !== old.sourceFrame.file || now.sourceFrame.line > old.sourceFrame.line;
}

/** The failures of one test run as bugs. It reads the code when it is made, so later changes do not affect it. */
export class BugReport {
  readonly #diagnoses = new Map<string, Diagnosis>();
  readonly #byCause: Map<string | undefined, TestCase[]>;

  constructor(run: TestRun, readonly tree: SourceTree, private readonly rerunCommand: (test: TestCase) => string[]) {
    const failures = failuresOf(run);

    for (const [file, tests] of Map.groupBy(failures, ({ file }) => file)) {
      const code = file ? new TestCodeDetector(tree, file) : undefined;
      for (const test of tests) this.#diagnoses.set(idOf(test), diagnose(test, tree, code));
    }

    this.#byCause = Map.groupBy(failures, (test) => this.diagnosisOf(test).cause?.key);
  }

  diagnosisOf(test: TestCase): Diagnosis {
    return this.#diagnoses.get(idOf(test))!;
  }

  /** The other failures that seem to have the same cause. */
  relatedTo(test: TestCase): TestCase[] {
    const { cause } = this.diagnosisOf(test);
    const group = cause ? this.#byCause.get(cause.key)! : [];
    return cause && group.length >= cause.quorum ? group.filter((other) => idOf(other) !== idOf(test)) : [];
  }

  /** The files that a failure has to do with: its suspects, and all that those import. */
  filesOf(test: TestCase): string[] {
    const { suspects } = this.diagnosisOf(test);
    const likely = suspects.filter(({ isOnlyImported }) => !isOnlyImported);
    const files = new Set((likely.length > 0 ? likely : suspects).map(({ file }) => file));

    for (const file of files) for (const imported of this.tree.importsOf(file)) files.add(imported);
    return [...files];
  }

  bugOf(test: TestCase): BugInfo {
    const { testFile, suspects, testLine } = this.diagnosisOf(test);
    const place = suspects[0] ?? { file: testFile, line: testLine };

    return {
      filePath: place.file,
      errorMessage: test.message,
      testName: test.name,
      testFile,
      lineNumber: place.line ?? null,
      traceback: test.traceback || null,
      rerunCmd: this.rerunCommand(test),
      relatedTests: this.relatedTo(test).slice(0, MOST_RELATED).map(({ name }) => name),
      suspects: suspects.slice(0, MOST_SUSPECTS).map(({ file }) => file),
    };
  }
}
