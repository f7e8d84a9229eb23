// Makes one finding of all those that have one cause.
import { SEVERITIES, type Severity } from "../../../model/faults.ts";
import type { Finding } from "./findings.ts";

/** The order of the kinds within one severity. */
const KIND_ORDER: readonly Finding["kind"][] = ["prohibited", "breach", "data_loss", "silent_failure", "stuck"];

/** Whether one severity is as bad as another, or worse. */
export function isAtLeast(severity: Severity, other: Severity): boolean {
  return SEVERITIES.indexOf(severity) <= SEVERITIES.indexOf(other);
}

function worstFirst(left: Finding, right: Finding): number {
  const kindRank = ({ kind }: Finding): number => KIND_ORDER.includes(kind) ? KIND_ORDER.indexOf(kind) : Infinity;
  return SEVERITIES.indexOf(left.severity) - SEVERITIES.indexOf(right.severity) ||
    kindRank(left) - kindRank(right) || 0;
}

/** Puts a finding that is only another side of one at the same point among the likes of that one. */
function foldParts(findings: readonly Finding[], wantedId: string | undefined): Finding[] {
  return [...Map.groupBy(findings, ({ point }) => point).values()].flatMap((own) => {
    const isPart = ({ id, partOf }: Finding): boolean => id !== wantedId && own.some(({ kind }) => kind === partOf);
    const parts = own.filter(isPart);
    return own.filter((finding) => !isPart(finding))
      .map((whole) => ({ ...whole, alike: parts.filter(({ partOf }) => partOf === whole.kind).map(({ id }) => id) }));
  });
}

/** Sets of findings that are linked through the causes that they share, each in the given order. */
function linkedSets(findings: readonly Finding[]): Finding[][] {
  const links = new Map<string, string>();
  const rootOf = (key: string): string => {
    while (links.has(key)) key = links.get(key)!;
    return key;
  };

  for (const finding of findings) {
    const [first, ...others] = new Set(finding.causes.map(rootOf));
    for (const other of others) links.set(other, first);
  }
  return [...Map.groupBy(findings, ({ causes }) => rootOf(causes[0])).values()];
}

/**
 * One finding for each cause, worst first. It has the id of the first of its worst. Given in the order of sampling,
 * that is the same in every sample that finds it. A finding with `wantedId` is never hidden in another at its point.
 */
export function groupFindings(findings: readonly Finding[], wantedId?: string): Finding[] {
  const groups = linkedSets(foldParts(findings, wantedId)).map((members): Finding => {
    const [first, ...others] = members.toSorted(worstFirst);

    // Of the many names of a temporary file, one is enough.
    const paths = new Set(first.paths);
    const subjects = new Set(first.subjects);
    for (const other of others) {
      if (other.subjects.some((subject) => !subjects.has(subject))) other.paths.forEach((path) => paths.add(path));
      other.subjects.forEach((subject) => subjects.add(subject));
    }

    const alike = [...first.alike, ...others.flatMap(({ id, alike }) => [id, ...alike])];
    const unheeded = [...new Set([first, ...others].flatMap(({ unheeded }) => unheeded))];
    return { ...first, paths: [...paths], subjects: [...subjects], alike, unheeded };
  });
  return groups.sort(worstFirst);
}
