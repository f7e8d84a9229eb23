// What one faulted run did wrong, and how much each thing matters.
import { basename } from "node:path";
import { quote } from "../../../base/text.ts";
import type { FindingKind, Severity } from "../../../model/faults.ts";
import { FAULT_TABLE } from "../../faults/table.ts";
import type { Point } from "../../points.ts";
import type { Changes, RecoveryStep, SweptRun, TracedError } from "../../swept_run.ts";
import type { CleanResult, Standard } from "./clean_result.ts";
import { mistakesOfConduct } from "./conduct.ts";
import { type Flaw, matters } from "./damage.ts";
import type { Goal } from "./goals.ts";
import { claimsSuccess, describeEnd, flawsAfter } from "./point_result.ts";
import { judgeRecovery } from "./recovery.ts";
import { lostSources } from "./sources.ts";

/** One thing that a run did wrong. */
export interface Mistake {
  kind: FindingKind;
  severity: Severity;
  /** Goes after the command's name. */
  words: string;
  paths?: string[];
  /** It is only another side of the same run's mistake of this kind. */
  partOf?: FindingKind;
  /** Recovery made it good. */
  isHealed?: boolean;
  /** The step of the recovery that failed. */
  blocked?: RecoveryStep;
  /** What is in the way of that step is an unfinished result, and no leftover such as a lock. */
  isOnResult?: boolean;
  /** All that is in its way is that these files were moved or copied aside, and not written again. */
  setAside?: string[];
  /** For a `crash` that is only a stack trace of the injected error. */
  tracedError?: TracedError;
}

function about(flaws: readonly Flaw[], lead: string, tail = ""): Pick<Mistake, "words" | "paths"> {
  const more = flaws.length > 3 ? `, and ${flaws.length - 3} more` : "";
  const list = flaws.slice(0, 3).map(({ words }) => words).join(", ");
  return { words: `${lead} left ${list}${more}${tail}`, paths: flaws.map(({ path }) => path) };
}

function wrongOutput(point: Point, { stdout }: SweptRun, { stdout: usual }: CleanResult): string | undefined {
  const { judgeLostOutput } = FAULT_TABLE[point.fault];
  if (judgeLostOutput) return judgeLostOutput(point, usual.leastSize > 0);

  const isRight = usual.varies ? stdout.length >= usual.leastSize : stdout === usual.text;
  if (isRight) return undefined;

  const isCutShort = stdout !== "" && (usual.varies || usual.text.startsWith(stdout));
  if (isCutShort) return `its output stopped after ${quote(stdout.trimEnd().split("\n").at(-1)!, 80)}`;

  const [lines, usualLines] = [stdout, usual.text].map((text) => text.split("\n"));
  const index = lines.findIndex((line, i) => line !== usualLines[i]);
  const printed = stdout === "" ? "nothing" : quote(lines[index], 80);
  return `printed ${printed} in place of ${quote(usualLines[index] ?? "", 80)}`;
}

/** Of a command whose result is in files, the output is only chatter. */
function makesFiles(clean: CleanResult): boolean {
  const isFile = ([path, { state }]: [string, Goal]): boolean =>
    !state || (state.type !== "folder" && !clean.paths.isPlaceholder(path, state));
  const paths = [
    ...[...clean.goals].filter(isFile).map(([path]) => path),
    ...clean.varyingFolders.filter(({ fewest }) => fewest > 0).map(({ folder }) => `${folder}/`),
  ];
  return paths.some((path) => matters({ kind: "unfinished", path, words: "" }, clean));
}

/** Whether all that is missing is something empty that a tool makes beside the files that are its result. */
function isSpare({ kind, path }: Flaw, changes: Changes, clean: CleanResult): boolean {
  const goal = clean.goals.get(path);
  if (kind !== "unfinished" || changes.has(path) || !goal?.state || goal.isRewrite) return false;
  return clean.paths.isPlaceholder(path, goal.state) && makesFiles(clean);
}

function* mistakesOfSuccess(point: Point, run: SweptRun, flaws: Flaw[], clean: CleanResult): Generator<Mistake> {
  const wrong = flaws.filter(({ isStray }) => !isStray);
  const losses = flaws.filter(({ kind }) => kind === "data_loss");
  const isGone = (flaw: Flaw): boolean =>
    flaw.kind === "data_loss" && flaw.keptIn === undefined && matters(flaw, clean);

  const changes = new Map(run.changes);
  const serious = wrong.filter((flaw) => matters(flaw, clean) && !isSpare(flaw, changes, clean));

  // Under a basic fault a lost source is no finding by itself, but it does make a wrong result worse.
  const told = new Set(losses.map(({ path }) => path));
  if (wrong.length > 0) {
    serious.unshift(...lostSources(changes, clean).filter((flaw) => !told.has(flaw.path) && matters(flaw, clean)));
  }

  const whenWrong: Severity = serious.some(isGone) || !clean.usualOutput.hasWarning(run) ? "high" : "medium";
  const output = wrongOutput(point, run, clean);

  const kind = "silent_failure";
  if (serious.length > 0) yield { kind, severity: whenWrong, ...about(serious, "exited 0 but") };
  else if (output && !makesFiles(clean)) yield { kind, severity: whenWrong, words: `exited 0 but ${output}` };
  else if (wrong.length > 0) yield { kind, severity: "low", ...about(wrong, "exited 0 but") };
  else if (output) yield { kind, severity: "low", words: `exited 0 but ${output}` };

  if (losses.length > 0) {
    const severity = losses.some(isGone) ? "high" : "low";
    yield { kind: "data_loss", severity, partOf: kind, ...about(losses, "exited 0 and") };
  }

  const litter = flaws.filter((flaw) => flaw.kind === "litter");
  if (litter.length > 0) {
    const partOf = litter.some(({ isStray }) => isStray) ? undefined : kind;
    yield { kind: "litter", severity: "low", partOf, ...about(litter, "exited 0 and") };
  }
}

function isNamedBy({ stdout, stderr }: RecoveryStep, { path }: Flaw): boolean {
  return `${stdout}\n${stderr}`.includes(basename(path));
}

/** What is in the way of recovery: the damage that its failed step names, or else all of it, caches and logs last. */
function obstacles(damage: readonly Flaw[], step: RecoveryStep, clean: CleanResult): Flaw[] {
  const named = damage.filter((flaw) => isNamedBy(step, flaw));
  return (named.length > 0 ? named : damage).toSorted((a, b) => Number(matters(b, clean)) - Number(matters(a, clean)));
}

/** With no damage to blame, any change may be in the way. A cache or log counts if it is named, or if nothing else does. */
function suspects(run: SweptRun, step: RecoveryStep, clean: CleanResult): Flaw[] {
  const changed = run.changes.map(([path]): Flaw => ({ kind: "unfinished", path, words: `${path} changed` }));
  const likely = changed.filter((flaw) => matters(flaw, clean) || isNamedBy(step, flaw));
  return likely.length > 0 ? likely : changed;
}

/** The files whose old content is in a copy, if there is no damage beside them and those copies. */
function filesSetAside(damage: readonly Flaw[], run: SweptRun): string[] | undefined {
  const changes = new Map(run.changes);
  const files = damage.filter(({ kind, path }) => kind === "data_loss" && (changes.get(path)?.keptIn ?? path) !== path);
  const explained = new Set(files.flatMap(({ path, keptIn }) => [path, keptIn]));
  return files.length > 0 && damage.every(({ path }) => explained.has(path))
    ? files.map(({ path }) => path)
    : undefined;
}

function* mistakesOfFailure(point: Point, run: SweptRun, flaws: Flaw[], standard: Standard): Generator<Mistake> {
  const { isAbrupt } = FAULT_TABLE[point.fault];
  const lead = isAbrupt ? (run.exit?.code === 0 ? "had exited 0 and" : "died and") : `${describeEnd(run)} and`;
  const losses = flaws.filter(({ kind }) => kind === "data_loss");
  const litter = flaws.filter(({ kind }) => kind === "litter");
  const { lost, stuck } = judgeRecovery(point, run, losses, standard);
  const isHealed = run.recovery.length > 0 && !stuck && lost.length === 0;

  if (lost.length > 0) {
    const hadCopy = lost.some(({ path, keptIn }) => keptIn !== undefined && keptIn !== path);
    const tail = hadCopy ? "; then recovery destroyed that copy" : "";
    yield { kind: "data_loss", severity: "high", ...about(lost, lead, tail) };
  } else if (losses.length > 0) {
    const tail = isHealed ? "; recovery went well" : "";
    yield { kind: "data_loss", severity: "low", partOf: "stuck", isHealed, ...about(losses, lead, tail) };
  }

  if (stuck) {
    const damage = obstacles([...losses, ...litter], stuck.step, standard.clean);
    const blamed = damage.length > 0 ? damage : suspects(run, stuck.step, standard.clean);
    const facts = about(blamed, lead, `; then ${stuck.words}`);
    const isOnResult = damage.length > 0 && damage.every(({ isStray }) => !isStray);
    const setAside = filesSetAside(damage, run);
    yield { kind: "stuck", severity: "medium", blocked: stuck.step, isOnResult, setAside, ...facts };
  }

  // No program can tidy up after SIGKILL or a power cut, so a stray file that blocks nothing is not held against it.
  const avoidable = litter.filter(({ isStray }) => !isStray || !isAbrupt);
  if (avoidable.length > 0) {
    const remains = new Map(run.recovery.at(-1)?.changes);
    const isTidied = isHealed && avoidable.every(({ path, isStray }) => isStray && !remains.has(path));
    const partOf = lost.length > 0 && avoidable.every(({ isStray }) => !isStray) ? "data_loss" : "stuck";
    const facts = about(avoidable, lead, isTidied ? "; recovery cleared that away" : "");
    yield { kind: "litter", severity: "low", partOf, isHealed: isTidied, ...facts };
  }
}

/** Each thing that a run did wrong. */
export function mistakesOf(point: Point, run: SweptRun, standard: Standard): Mistake[] {
  if (!run.exit) {
    const words = `was still running after ${Math.floor(run.seconds)}s, and was ended`;
    return [{ kind: "hang", severity: "medium", words }];
  }

  const { clean } = standard;
  const flaws = flawsAfter(point, run, run.changes, clean);
  const damage = claimsSuccess(point, run)
    ? [...mistakesOfSuccess(point, run, flaws, clean)]
    : [...mistakesOfFailure(point, run, flaws, standard)];
  const conduct = FAULT_TABLE[point.fault].isAbrupt ? [] : [...mistakesOfConduct(point, run, clean)];

  // A stack trace before exit 0 is the warning that goes with the wrong result: one handler is to blame for both.
  // A trace of the injected error is likewise only how a run that did harm came to its end.
  const harm = damage.find(({ severity }) => severity !== "low")?.kind;
  for (const mistake of conduct.filter(({ kind }) => kind === "crash")) {
    if (harm === "silent_failure" || mistake.tracedError) mistake.partOf = harm;
  }
  return [...damage, ...conduct];
}
