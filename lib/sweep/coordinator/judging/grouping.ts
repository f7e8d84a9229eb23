// Makes one finding of all those that have one cause.
import { SEVERITIES, type Severity } from "../../../model/faults.ts";
import type { Finding } from "./findings.ts";

/** The order of the kinds within one severity. */
const KIND_ORDER: readonly Finding["kind"][] = ["prohibited", "breach", "data_loss", "silent_failure", "stuck"];

/** Whether one severity is as bad as another, or worse. */
export function isAtLeast(severity: Severity, other: Severity): boolean {
  return SEVERITIES.indexOf(severity) <= SEVERITIES.indexOf(other);
}

/** Where tools keep their own records. */
const OUT_OF_SIGHT = /(?:^|\/)(?:\.|node_modules\/)|^\$TMPDIR\//;

function worstFirst(left: Finding, right: Finding): number {
  const kindRank = ({ kind }: Finding): number => KIND_ORDER.includes(kind) ? KIND_ORDER.indexOf(kind) : Infinity;
  const isOutOfSight = ({ paths }: Finding): boolean =>
    paths.length > 0 && paths.every((path) => OUT_OF_SIGHT.test(path));
  return SEVERITIES.indexOf(left.severity) - SEVERITIES.indexOf(right.severity) ||
    kindRank(left) - kindRank(right) || Number(isOutOfSight(left)) - Number(isOutOfSight(right));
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
  const keysOf = ({ kind, causes }: Finding): string[] => [...new Set(causes)].map((cause) => `${kind}:${cause}`);

  for (const finding of findings) {
    const [first, ...others] = new Set(keysOf(finding).map(rootOf));
    for (const other of others) links.set(other, first);
  }
  return [...Map.groupBy(findings, (finding) => rootOf(keysOf(finding)[0])).values()];
}

/** Whether a file that was set aside ends up lost, or only blocks the next run, depends on when the fault came. */
function joinSetAside(sets: readonly Finding[][]): Finding[][] {
  const losses = sets.filter((set) => set.some(({ kind, severity }) => kind === "data_loss" && severity === "high"))
    .map((members) => ({ members, known: new Set(members.flatMap(({ causes }) => causes)) }));
  const ownerOf = (set: Finding[]): Finding[] =>
    losses.find(({ known }) => set.every(({ causesOfLoss }) => causesOfLoss?.every((cause) => known.has(cause))))
      ?.members ?? set;
  return [...Map.groupBy(sets, ownerOf).values()].map((joined) => joined.flat());
}

/**
 * One finding for each cause, worst first. It has the id of the first of its worst. Given in the order of sampling,
 * that is the same in every sample that finds it. A finding with `wantedId` is never hidden in another at its point.
 */
export function groupFindings(findings: readonly Finding[], wantedId?: string): Finding[] {
  const groups = joinSetAside(linkedSets(foldParts(findings, wantedId))).map((members): Finding => {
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
