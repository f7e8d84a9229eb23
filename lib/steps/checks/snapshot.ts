import { isUtf8 } from "node:buffer";
import { dirname, join } from "node:path";
import { diffText } from "../../base/diff.ts";
import { reasonOf, Refusal } from "../../base/errors.ts";
import { displayPath, replaceFile, unlessMissing } from "../../base/files.ts";
import { outsideFence } from "../../fence/own_work.ts";
import { type Mismatch, tooLarge } from "../../model/matcher.ts";
import type { Content } from "../../process/capture.ts";
import type { StepContext } from "../context.ts";

const decoder = new TextDecoder("utf-8", { ignoreBOM: true });

function escapeBytes(bytes: Iterable<number>): string {
  return [...bytes].map((byte) => `\\x${byte.toString(16).padStart(2, "0")}`).join("");
}

function escapeText(text: string): string {
  const risky = /[\x00-\x08\x0b-\x1f\x7f-\x9f\ufeff]|\\(?=x[0-9a-f]{2})/g;
  return text.replace(risky, (char) => escapeBytes(new TextEncoder().encode(char)));
}

/**
 * Bytes as text that no editor or checkout changes the meaning of: control characters, CR, a BOM and whatever is not
 * UTF-8 are written `\xNN`. Different bytes always give different text.
 */
export function spellBytes(bytes: Uint8Array): string {
  if (isUtf8(bytes)) return escapeText(decoder.decode(bytes));
  const parts: string[] = [];
  let start = 0;
  for (let at = 0; at < bytes.length;) {
    const width = bytes[at] < 0x80 ? 1 : bytes[at] < 0xe0 ? 2 : bytes[at] < 0xf0 ? 3 : 4;
    if (width === 1 || (at + width <= bytes.length && isUtf8(bytes.subarray(at, at + width)))) at += width;
    else {
      parts.push(escapeText(decoder.decode(bytes.subarray(start, at))), escapeBytes([bytes[at]]));
      start = ++at;
    }
  }
  return parts.join("") + escapeText(decoder.decode(bytes.subarray(start)));
}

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
  if (stored === actual) return undefined;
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
