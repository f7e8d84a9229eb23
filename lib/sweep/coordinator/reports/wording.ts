// The words about a finding that all the reports share.
import { clip, count } from "../../../base/text.ts";
import { pointIdIn } from "../../faults/table.ts";
import type { Ending } from "../../swept_run.ts";
import type { Finding } from "../judging/findings.ts";
import { MOST_REPLAYS } from "../recovering.ts";

/** Gives the command line that replays a finding or a point. */
export type Replay = (id: string) => string;

const FIRST_LINES = 5;
const LAST_LINES = 10;

const ADVICE: Readonly<Record<Finding["kind"], string>> = {
  silent_failure: "check that call's result, and exit with an error when it fails",
  data_loss: "write a new file, and rename it over the old one only when it is whole",
  litter: "remove unfinished files on every way out, signals included",
  crash: "catch that error, and print its cause in place of a crash",
  no_message: "print what failed before exiting",
  hang: "stop waiting or retrying once that call has failed",
  leak: "end child processes on every way out",
  stuck: "make the next run see that this is left from one that died, and go on from there",
  after_fault: "make the tool keep this invariant when it fails, too",
  prohibited: "its failure path starts a prohibited command; give the test a stub for it",
  breach: "its failure path changes what is not its own; mend that, or allow it in the fence",
  error: "make the rest of the test do the same on every run",
};

/** How such a finding is usually mended. */
export function adviceFor({ kind, point, isHealed, isOnResult, tracedError }: Finding): string {
  // Such a file may be a journal, without which the data would be lost.
  if (isHealed) return "none is needed if recovery always runs; leave these files for it, as it may depend on them";
  if (point.fault === "power") return "fsync a new file before anything that depends on it is renamed or deleted";
  if (kind === "stuck" && isOnResult) return "write the result under another name, and rename it once it is whole";
  if (point.fault === "short" && kind === "silent_failure") return "go on writing until the count covers every byte";
  if (tracedError === "caught") return "print the error's message without its stack";
  return ADVICE[kind];
}

/** A finding in one sentence, with how many more there are like it. */
export function headlineOf({ id, message, alike, unheeded, repeats }: Finding): string {
  const more = new Set([id, ...alike].map(pointIdIn)).size - 1;
  const programs = unheeded.length > 1 ? `; it goes on after a failure of ${unheeded.join(", ")}` : "";
  const likewise = more > 0 ? ` (likewise at ${count(more, "more point")}${programs})` : "";
  const doubt = repeats === false ? `; it did not come again in ${MOST_REPLAYS} replays` : "";
  return message + likewise + doubt;
}

/** What a command printed on one stream, without the middle if it is long. A stack trace has its cause at either end. */
export function excerptOf(text: string | undefined): string {
  const lines = (text ?? "").trimEnd().split("\n");
  const extra = lines.length - FIRST_LINES - LAST_LINES;
  if (extra > 1) lines.splice(FIRST_LINES, extra, `[${extra} lines left out]`);
  return lines.map((line) => clip(line, 400)).join("\n");
}

function streamsOf(ending: Ending | undefined, prefix: string): [label: string, text: string][] {
  return [[`${prefix}stdout`, excerptOf(ending?.stdout)], [`${prefix}stderr`, excerptOf(ending?.stderr)]];
}

/** The blocks of output that show a finding, or a point that had none. */
export function evidenceOf(finding: Pick<Finding, "run" | "problem" | "blocked">): [label: string, text: string][] {
  const { run, problem, blocked } = finding;
  const blocks: [string, string][] = [
    ["details", problem?.details ?? ""],
    ...streamsOf(run, ""),
    ...streamsOf(blocked, blocked?.role === "rerun" ? "next run's " : `${blocked?.role} command's `),
  ];
  return blocks.filter(([, text]) => text !== "");
}
