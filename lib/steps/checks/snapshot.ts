import { dirname, join } from "node:path";
import { diffText } from "../../base/diff.ts";
import { reasonOf, Refusal } from "../../base/errors.ts";
import { displayPath, replaceFile, unlessMissing } from "../../base/files.ts";
import { spellBytes } from "../../base/spelling.ts";
import { outsideFence } from "../../fence/own_work.ts";
import { type Mismatch, tooLarge } from "../../model/matcher.ts";
import type { Content } from "../../process/capture.ts";
import type { StepContext } from "../context.ts";

function accessing<T>(verb: string, shown: string, operation: () => T): T {
  try {
    return operation();
  } catch (error) {
    throw new Refusal(
      `cannot ${verb} the snapshot ${shown}: ${reasonOf(error)}`,
      "check that path and its permissions",
    );
  }
}

/** Compares content with the snapshot of the current step, or with `--update` writes it. */
export async function checkSnapshot(test: StepContext, content: Content, part: string): Promise<Mismatch | undefined> {
  const oversized = tooLarge(content, part, "a snapshot");
  if (oversized) return oversized;
  const { settings, record } = test;
  const path = join(dirname(test.file!), `${test.name}.step${record.stepNumber}.${part}.snap`);
  (record.extras.snapshotsUsed ??= []).push(path);
  const shown = displayPath(path, settings.repoRoot);
  const actual = test.mask(spellBytes(content.slice(0, content.size)));
  const bytes = accessing("read", shown, () => unlessMissing(() => Deno.readFileSync(path)));
  // A BOM or a CR in the file comes from an editor or a checkout: those of the output are spelled out.
  const stored = bytes && new TextDecoder().decode(bytes).replaceAll("\r\n", "\n");
  if (stored === actual || (stored !== undefined && test.secrets.restate(stored) === actual)) return undefined;
  if (settings.updateSnapshots) {
    accessing("write", shown, () => outsideFence(() => replaceFile(path, actual)));
    record.note(`wrote snapshot ${shown}`);
    record.snapshotsWritten.push(path);
    return undefined;
  }
  if (stored === undefined) {
    const fix = "run with --update to write it, then read it and commit it";
    return { kind: "assertion", summary: `${part} has no snapshot yet: ${shown}`, fix };
  }
  return {
    kind: "assertion",
    summary: `${part} differs from its snapshot ${shown}`,
    details: await diffText(stored, actual, ["snapshot", part]),
    fix: "if the change is right, run with --update; if a part varies, mask it with suite.redact",
  };
}
