import { dirname } from "node:path";
import { escapeRegExp } from "../base/text.ts";
import { type RunSetup, scratchIn } from "../model/job.ts";

/** Puts fixed names in place of the run's id and the paths of a test, its lane, its run and the repo. */
export function maskPlaces(
  text: string,
  { setup, laneDir }: { setup: Pick<RunSetup, "runId" | "repoRoot">; laneDir: string },
  folder: string,
): string {
  const places = [
    [scratchIn(folder), "<scratch>"],
    [`${folder}/home`, "<home>"],
    [`${folder}/tmp`, "<tmp>"],
    [folder, "<test>"],
    [laneDir, "<lane>"],
    [dirname(laneDir), "<run>"],
    [setup.runId, "<run_id>"],
  ];
  const masked = places.reduce((result, [path, name]) => result.replaceAll(path, name), text);
  if (setup.repoRoot === "/" || !masked.includes(setup.repoRoot)) return masked;
  // Not within a longer path: neither /app2 nor /usr/app lies in /app.
  const root = escapeRegExp(setup.repoRoot);
  return masked.replace(new RegExp(`${root}(?![\\w-])(?<!/[\\w.-]+${root})`, "g"), "<repo>");
}

/** Puts `<redacted>` in place of whatever the patterns match. */
export function redact(text: string, patterns: readonly string[]): string {
  return patterns.reduce(
    (result, source) => result.replace(new RegExp(source, "gm"), (match) => match && "<redacted>"),
    text,
  );
}
