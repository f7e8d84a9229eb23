// A baseline is a file of the findings that a team knows of. Only others fail a sweep.
import { reasonOf, Refusal } from "../../base/errors.ts";
import { attempt, replaceFile, unlessMissing } from "../../base/files.ts";
import { compareCodePoints } from "../../base/text.ts";
import * as z from "../../deps/zod.ts";
import { FINDING_KINDS, SEVERITIES, type Severity } from "../../model/faults.ts";
import type { Finding } from "./judging/findings.ts";
import { isAtLeast } from "./judging/grouping.ts";

const VERSION = 1;

/** One line of a baseline. The same kind at the same path is new again once it is worse. */
export interface KnownFinding {
  kind: string;
  /** For a finding that damages nothing: the file, program or address at which the fault struck. */
  path: string;
  severity: Severity;
}

const SCHEMA = z.strictObject({
  version: z.literal(VERSION),
  findings: z.array(z.strictObject({ kind: z.enum(FINDING_KINDS), path: z.string(), severity: z.enum(SEVERITIES) })),
});

/** Each kind and path once, with its worst severity, in an order that keeps diffs small. */
export function mergeKnown(entries: readonly KnownFinding[]): KnownFinding[] {
  const worst = new Map<string, KnownFinding>();
  for (const entry of entries) {
    const key = `${entry.kind}:${entry.path}`;
    const other = worst.get(key);
    if (!other || isAtLeast(entry.severity, other.severity)) worst.set(key, entry);
  }
  return [...worst].sort(([left], [right]) => compareCodePoints(left, right)).map(([, entry]) => entry);
}

/** The lines that a baseline needs for some findings. */
export function knownFindingsOf(findings: readonly Finding[]): KnownFinding[] {
  return mergeKnown(
    findings.flatMap(({ kind, subjects, severity }) => subjects.map((path) => ({ kind, path, severity }))),
  );
}

/** Reads a baseline; undefined if there is no such file. Throws a Refusal if it is anything else. */
export function readBaseline(path: string): KnownFinding[] | undefined {
  const refuse = (what: string, fix = "mend it, or delete it and write it again with --update"): never => {
    throw new Refusal(`cannot read the baseline ${path}: ${what}`, fix);
  };

  let data: unknown;
  try {
    const bytes = unlessMissing(() => Deno.readFileSync(path));
    if (bytes === undefined) return undefined;
    data = JSON.parse(new TextDecoder("utf-8", { fatal: true }).decode(bytes));
  } catch (error) {
    refuse(reasonOf(error));
  }

  const version = z.object({ version: z.number() }).safeParse(data).data?.version ?? VERSION;
  if (version > VERSION) refuse(`it has version ${version}, from a newer badguys`, "upgrade badguys");

  const { data: baseline, error } = SCHEMA.safeParse(data);
  if (baseline) return baseline.findings;
  const [issue] = error.issues;
  return refuse([issue.path.join("."), issue.message].filter(Boolean).join(": "));
}

/** Writes a baseline, one finding a line. */
export function writeBaseline(path: string, findings: readonly KnownFinding[]): void {
  const lines = findings.map(({ kind, path, severity }) =>
    `\n    { "kind": "${kind}", "path": ${JSON.stringify(path)}, "severity": "${severity}" }`
  );
  const list = lines.length > 0 ? `[${lines.join(",")}\n  ]` : "[]";

  try {
    // Through a symlink, not over it.
    replaceFile(
      attempt(() => Deno.realPathSync(path)) ?? path,
      `{\n  "version": ${VERSION},\n  "findings": ${list}\n}\n`,
    );
  } catch (error) {
    throw new Refusal(`cannot write the baseline ${path}: ${reasonOf(error)}`, "give --baseline a writable file");
  }
}
