import { isUtf8 } from "node:buffer";
import { dirname } from "node:path";
import { TestFailure } from "../base/problem.ts";
import { spellBytes } from "../base/spelling.ts";
import { folderChanges, readWholeFolder } from "../isolation/folder_state.ts";
import { tooLarge } from "../model/matcher.ts";
import type { ParsedStep } from "../model/plan.ts";
import { type RecordedOutput, withPlaceholders } from "../model/recording.ts";
import type { Content } from "../process/capture.ts";
import { isSilent, stackTraceIn } from "./checks/explanation.ts";
import type { StepContext } from "./context.ts";

/** Longer output would bury the rest of the test. */
const MOST_INLINE_BYTES = 4096;

function recordOutput(test: StepContext, content: Content, subject: string): RecordedOutput {
  const oversized = tooLarge(content, subject, "a recorded test");
  if (oversized) throw new TestFailure({ ...oversized, fix: "write this test by hand, and check it with contains" });

  const bytes = content.slice(0, content.size);
  // U+FDD0 is how a test's text marks a value that comes late.
  if (content.size <= MOST_INLINE_BYTES && isUtf8(bytes) && !content.text().includes("\ufdd0")) {
    const folder = dirname(test.scratch);
    const paths = {
      scratch: test.scratch,
      home: `${folder}/home`,
      tmp: `${folder}/tmp`,
      repo_root: test.settings.repoRoot,
    };
    const equals = withPlaceholders(content.text(), paths);
    // What is left to mask, such as a secret, has no placeholder.
    if (test.mask(equals) === equals) return { equals };
  }
  return { snapshot: test.mask(spellBytes(bytes)) };
}

/** Runs a command, and notes how it ended, what it printed and what it changed in scratch. */
export async function runRecording(test: StepContext, { argv }: ParsedStep<"recording">): Promise<void> {
  const before = readWholeFolder(test.scratch);
  const command = await test.launcher.run(argv);
  if (test.isAborted) return;

  test.collectViolations();
  test.record.extras.recording = {
    ...command.exit!,
    stdout: recordOutput(test, command.stdout, "stdout"),
    stderr: recordOutput(test, command.stderr, "stderr"),
    changes: folderChanges(before, readWholeFolder(test.scratch)),
    isUnhelpful: Boolean(command.exit!.code) && (isSilent(command) || stackTraceIn(command) !== undefined),
  };
}
