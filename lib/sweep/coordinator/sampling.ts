// Orders points so that any number from the front is a good sample. A smaller sample is then part of a larger one.
import { isOnPath, type Point } from "../points.ts";

/** Calls of one operation on so many files get the faults in order. Further files start with each fault in turn. */
const FILES_BEFORE_ROTATING = 20;

/** The first item, the last, and then ever finer steps between them. */
function spreadOut<T>(items: readonly T[]): T[] {
  const indexes = new Set([0, items.length - 1]);
  for (let step = 2 ** Math.ceil(Math.log2(items.length)); step >= 1; step /= 2) {
    for (let index = 0; index < items.length; index += step) indexes.add(index);
  }
  return [...indexes].map((index) => items[index]);
}

function rotate<T>(items: readonly T[], by: number): T[] {
  return [...items.slice(by % items.length), ...items.slice(0, by % items.length)];
}

/** What a sample should hold one of before it holds two: an operation on a subject, or a fault in the whole run. */
function callOf({ fault, variant, place }: Point): string {
  return place ? `${place.operation}:${place.subject}` : `${fault}:${variant}`;
}

/**
 * Points in the order in which to try them: each distinct call once, those on files that were there before first;
 * then the same calls with the other faults; then their repeats. `points` is in the order of the faults.
 */
export function samplingOrder(points: readonly Point[], wasThere: (path: string) => boolean): Point[] {
  const seen = new Map<string | undefined, number>();

  const ranked = [...Map.groupBy(points, callOf).values()].flatMap((own) => {
    const { place } = own[0];
    const earlier = seen.get(place?.operation) ?? 0;
    seen.set(place?.operation, earlier + 1);

    const isOld = place !== undefined && isOnPath(place.operation) && wasThere(place.subject!);
    const byCount = [...Map.groupBy(own, (point) => point.place?.nth ?? 1)].sort(([left], [right]) => left - right);
    return spreadOut(byCount)
      .flatMap(([, faults]) => rotate(faults, Math.max(0, earlier + 1 - FILES_BEFORE_ROTATING)))
      .map((point, round) => ({ point, rank: 2 * round + (isOld ? 0 : 1) }));
  });
  return ranked.sort((left, right) => left.rank - right.rank).map(({ point }) => point);
}
