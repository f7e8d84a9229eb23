/** Works through items with at most `jobs` under way. After an error no more begin, and it is thrown at the end. */
export async function runSideBySide<T>(
  items: readonly T[],
  jobs: number,
  work: (item: T) => Promise<unknown>,
): Promise<void> {
  let next = 0;
  const errors: unknown[] = [];
  const worker = async (): Promise<void> => {
    while (next < items.length && errors.length === 0) {
      await work(items[next++]).catch((error) => errors.push(error));
    }
  };

  await Promise.all(Array.from({ length: Math.min(jobs, items.length) }, worker));
  if (errors.length > 0) throw errors[0];
}

/** Cuts a list into stretches that may run side by side. An item that must run alone is a stretch of its own. */
export function stretchesOf<T>(items: readonly T[], runsAlone: (item: T) => boolean): T[][] {
  const stretches: T[][] = [];
  let open: T[] | undefined;
  for (const item of items) {
    const isAlone = runsAlone(item);
    if (isAlone || !open) {
      open = [];
      stretches.push(open);
    }
    open.push(item);
    if (isAlone) open = undefined;
  }
  return stretches;
}
