// A clean run may give up a file's old content, once it has made a result or a backup of it. A faulted run that gives
// it up without that has lost it, although the path itself looks right.
import { areaOf } from "../../areas.ts";
import type { Changes, PathChange } from "../../swept_run.ts";
import type { CleanResult } from "./clean_result.ts";
import { describeState, findFlaws, type Flaw, matters, meetsGoal } from "./damage.ts";

/** The files that a clean run makes, and this run has not made whole. */
function brokenResults(changes: Changes, clean: CleanResult): string[] {
  const isResult = (flaw: Flaw): boolean => {
    const goal = clean.goals.get(flaw.path);
    if (flaw.isStray) return false;
    if (!goal) return flaw.kind !== "data_loss" && matters(flaw, clean);
    return clean.isResult(flaw.path) && !meetsGoal(changes.get(flaw.path)?.after, goal);
  };
  return findFlaws(changes, clean).filter(isResult).map(({ path }) => path);
}

/** `sed -i /x/d f g` may empty `f`, and yet puts nothing of it in `g`. */
function areFilteredAlike(source: string, result: string, { goals, paths, batches }: CleanResult): boolean {
  if (!goals.get(source)!.isEmptied || !goals.get(result)?.isShortened) return false;
  return paths.isInput(result) && batches.areApart(source, result);
}

/** The files that a run did away with, as a clean run does, although a file that it makes of them is not whole. */
export function deletedEarly(changes: Changes, clean: CleanResult): string[] {
  const gone = [...changes].filter(([path, { isGone }]) => isGone && clean.isSource(path));
  const unmoved = gone.map(([path]) => path).filter((path) => !clean.goals.get(path)!.isMoved);
  if (unmoved.length === 0) return [];

  const broken = brokenResults(changes, clean);
  return clean.batches.sourcesOf(broken, unmoved)
    .filter((source) => !broken.every((result) => areFilteredAlike(source, result, clean)));
}

/** Where the results are, if each that is broken is whole under another name, such as the one it had before a rename. */
function standIn(changes: Changes, clean: CleanResult): string | undefined {
  const strays = [...changes].filter(([path, { after }]) => after?.size && !clean.goals.has(path));
  const lasting = strays.filter(([path]) => areaOf(path) !== "$TMPDIR");
  const holders = new Map(lasting.map(([path, { after }]) => [after!.content, path]));

  const names = brokenResults(changes, clean).map((path) => holders.get(clean.goals.get(path)?.state?.content ?? ""));
  return names.includes(undefined) ? undefined : names[0];
}

function describeGone(path: string, { before, after }: PathChange): string {
  const how = !after ? "deleted" : after.size === 0 ? "emptied" : "replaced";
  return `${path} ${how} (was ${describeState(before!)})`;
}

/** The files that the command read and did away with, whose content was to live on in a result. */
function lostInputs(changes: Changes, clean: CleanResult): Flaw[] {
  const inputs = deletedEarly(changes, clean).filter((path) => clean.paths.isInput(path));
  const keptIn = inputs.length > 0 ? standIn(changes, clean) : undefined;

  return inputs.map((path) => {
    const rest = keptIn ? `with its result still in ${keptIn}` : "without a whole result";
    const words = `${describeGone(path, changes.get(path)!)} ${rest}`;
    return { kind: "data_loss", path, keptIn, words };
  });
}

/** The files that have their new content, but not the backup that a clean run keeps of the old. */
function lostBackups(changes: Changes, clean: CleanResult): Flaw[] {
  return [...changes].flatMap(([path, change]) => {
    const { after, isGone } = change;
    const goal = clean.goals.get(path);
    if (!isGone || !goal?.isBackedUp || !meetsGoal(after, goal) || clean.paths.isCommitted(path)) return [];
    return [{ kind: "data_loss", path, words: `${describeGone(path, change)} without its backup` }];
  });
}

/** The old content that is gone, where a clean run keeps it in a result or a backup. */
export function lostSources(changes: Changes, clean: CleanResult): Flaw[] {
  return [...lostInputs(changes, clean), ...lostBackups(changes, clean)];
}

/** Takes back the loss of a source whose name is used again, if all that is made of it is there. */
export function sparingUsedSources(flaws: readonly Flaw[], changes: Changes, clean: CleanResult): Flaw[] {
  const isUsed = ({ kind, path, keptIn }: Flaw): boolean =>
    kind === "data_loss" && keptIn === undefined && clean.isSource(path) && clean.goals.get(path)!.isDisplaced;
  if (!flaws.some(isUsed) || ![...clean.goals.keys()].some((path) => clean.isResult(path))) return [...flaws];

  const early = new Set(deletedEarly(changes, clean));
  return flaws.map((flaw) => {
    if (!isUsed(flaw) || early.has(flaw.path)) return flaw;
    const { after } = changes.get(flaw.path)!;
    const words = `${flaw.path} ${after ? `with wrong content (${describeState(after)})` : "missing"}`;
    return { kind: "unfinished", path: flaw.path, words };
  });
}
