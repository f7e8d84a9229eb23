// Takes out the findings that the user has accepted, or that a baseline knows.
import { pathMatcher } from "../../base/glob.ts";
import { count } from "../../base/text.ts";
import { BASIC_FAULTS, type Fault, FINDING_KINDS } from "../../model/faults.ts";
import { areaOf } from "../areas.ts";
import { pointIdIn } from "../faults/table.ts";
import { isOnPath } from "../points.ts";
import { type KnownFinding, knownFindingsOf } from "./baseline.ts";
import type { Finding } from "./judging/findings.ts";
import { groupFindings, isAtLeast } from "./judging/grouping.ts";
import type { SweepPlan } from "./plan.ts";

/** The findings that remain, one for each cause. */
interface Sifted {
  findings: Finding[];
  toKnow: KnownFinding[];
  notes: string[];
}

/** How much of the command a sweep looked at. */
interface Scope {
  /** It names only basic faults, and no command for recovery. */
  isBasicSweep: boolean;
  isPartial: boolean;
}

function canBeWaived({ kind }: Finding): boolean {
  return (FINDING_KINDS as readonly string[]).includes(kind);
}

function isId(entry: string): boolean {
  return pointIdIn(entry).includes(":") && pointIdIn(entry) !== entry;
}

/** An id covers what is reported with it, but nothing worse. That of a stack trace does not cover the loss above it. */
function coveredById(entry: string, findings: readonly Finding[]): Finding[] {
  const own = findings.find(({ id }) => id === entry);
  const whole = groupFindings(findings).find(({ id, alike }) => id === entry || alike.includes(entry));
  if (!own || !whole) return [];

  const ids = new Set([whole.id, ...whole.alike]);
  return findings.filter(({ id, kind, severity }) =>
    ids.has(id) && isAtLeast(own.severity, severity) && (own.kind === whole.kind || kind === own.kind)
  );
}

/** The findings that one entry of `accept` covers. */
function acceptedBy(entry: string, findings: readonly Finding[]): Finding[] {
  if (isId(entry)) return coveredById(entry, findings);

  const [kind, ...rest] = entry.split(":");
  const ofKind = findings.filter((finding) => finding.kind === kind);
  if (rest.length === 0) return ofKind;

  const matches = pathMatcher([rest.join(":")]);
  return ofKind.filter(({ paths, subjects }) => (paths.length > 0 ? paths : subjects).every(matches));
}

function tally(verb: string, findings: Iterable<Finding>): string[] {
  const byKind = Map.groupBy(groupFindings([...findings]), ({ kind }) => kind);
  return [...byKind].map(([kind, { length }]) => `${verb} ${count(length, `${kind} finding`)}`);
}

/** Whether a finding needs neither recovery nor a look at HOME or TMPDIR. */
function isBasic({ kind, point: { place }, paths }: Finding): boolean {
  const isInScratch = (path: string): boolean => areaOf(path) === ".";
  const struckScratch = !place || !isOnPath(place.operation) || isInScratch(place.subject!);
  return kind !== "stuck" && struckScratch && (paths.length === 0 || paths.some(isInScratch));
}

/** Whether a step or a command line names only basic faults, and shows no interest in HOME. */
export function asksOnlyBasics(
  { faults: named, only, accept, home, aim = [] }: SweepPlan,
  faults: readonly Fault[],
): boolean {
  // An id names its fault too. But a replay must show all that the full sweep did, unless its finding is accepted.
  const isNamed = named !== undefined || accept.some((kind) => only?.startsWith(`${kind}:`));
  return isNamed && home === undefined && aim.length === 0 && faults.every((fault) => BASIC_FAULTS.includes(fault));
}

/**
 * A sweep that names only basic faults was written for scratch alone, with no recovery. What else is found
 * fails it only if that is `high`, or says more about a point that fails it anyway.
 */
function beyondItsTerms(findings: readonly Finding[]): Finding[] {
  const failing = new Set(findings.filter(isBasic).map(({ point }) => point));
  return findings.filter(({ point, severity }) => !failing.has(point) && severity !== "high");
}

/** Whether recovery could change what a basic sweep makes of a point. If not, it is spared those runs. */
export function dependsOnRecovery(findings: readonly Finding[], { accept }: SweepPlan): boolean {
  return findings.some((finding) => {
    const { kind } = finding;
    return !accept.includes(kind) && (kind === "data_loss" || (kind === "litter" && isBasic(finding)));
  });
}

/** Applies `accept` and the baseline to the findings of each point, and groups the rest. */
export function siftFindings(all: readonly Finding[], plan: SweepPlan, { isBasicSweep, isPartial }: Scope): Sifted {
  const notes: string[] = [];
  let left = [...all];
  const remove = (some: ReadonlySet<Finding>): void => void (left = left.filter((finding) => !some.has(finding)));

  const accepted = new Set<Finding>();
  for (const entry of plan.accept) {
    const own = acceptedBy(entry, all).filter(canBeWaived);
    own.forEach((finding) => accepted.add(finding));
    if (own.length === 0 && entry.includes(":") && !isPartial) notes.push(`nothing to accept for ${entry}`);
  }
  remove(accepted);
  notes.push(...tally("accepted", accepted));

  if (isBasicSweep) {
    const beyond = beyondItsTerms(left);
    remove(new Set(beyond));
    notes.push(
      ...groupFindings(beyond).map(({ kind, message }) => `not counted, with these faults: ${kind}: ${message}`),
    );
  }

  const toKnow = knownFindingsOf(left.filter(canBeWaived));
  if (plan.known) {
    const entries = plan.known === "all" ? toKnow : plan.known;
    const severities = new Map(entries.map(({ kind, path, severity }) => [`${kind}:${path}`, severity]));
    const isKnown = ({ kind, subjects, severity }: Finding): boolean =>
      subjects.map((path) => severities.get(`${kind}:${path}`)).every((known) => known && isAtLeast(known, severity));

    const known = new Set(left.filter((finding) => canBeWaived(finding) && isKnown(finding)));
    remove(known);
    notes.push(...tally("the baseline knows", known));

    const found = new Set(toKnow.map(({ kind, path }) => `${kind}:${path}`));
    const gone = isPartial ? [] : [...severities.keys()].filter((key) => !found.has(key));
    if (gone.length > 0) notes.push(`no longer found, so --update drops them from the baseline: ${gone.join(", ")}`);
  }
  return { findings: groupFindings(left, plan.only), toKnow, notes };
}
