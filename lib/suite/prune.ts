// Snapshots that no test uses: a full run warns of them, and `--update --prune` deletes them.
import { basename, dirname } from "node:path";
import { reasonOf, Refusal } from "../base/errors.ts";
import { attempt, displayPath, entryAt } from "../base/files.ts";
import { compareCodePoints, count } from "../base/text.ts";
import type { Project } from "../config/types.ts";
import { dataOf } from "../formats/discovery.ts";
import { findTestFiles } from "../formats/test_files.ts";
import type { Variant } from "../formats/variants.ts";
import type { Reporter, TestResult } from "./events.ts";
import type { Narrowing } from "./selection.ts";

/** Only files that are named as badguys names them: other tools have `.snap` files too. */
const SNAPSHOT_NAME = /^(test_.*)\.step\d+\.[a-z_]+\.snap$/s;
const MOST_NAMED = 5;

/** What a run came to, as far as snapshots go. */
interface SnapshotUse {
  /** Every test of the suite, selected or not. */
  all: readonly Variant[];
  results: readonly TestResult[];
  /** Whether the run was asked for the whole suite. */
  isFull: boolean;
}

/** Whether the command line asks for every test. */
export function asksForAll({ paths, keywords, tags, targets, lastFailed, shard }: Narrowing): boolean {
  return paths.length === 0 && targets.length === 0 && !keywords && !tags && !lastFailed && !shard;
}

/** Tests may share a snapshot through a link, and the one that it is named after may be gone. */
function withoutLinkedTo(unused: string[], snapshots: readonly string[]): string[] {
  if (unused.length === 0) return unused;
  const realPath = (path: string): string | undefined => attempt(() => Deno.realPathSync(path));
  const linkedTo = new Set(snapshots.filter((path) => entryAt(path)?.isSymlink).map(realPath));
  return unused.filter((path) => !linkedTo.has(realPath(path)));
}

/**
 * The snapshots of tests that passed without them, and after a full run those of tests that are gone. A test that
 * failed, was skipped or did not run may need its own, so it keeps them all.
 */
function unusedSnapshots(project: Project, { all, results, isFull }: SnapshotUse): string[] {
  const owner = ({ file, name }: Pick<Variant, "file" | "name">): string => `${dirname(file)}/${name}`;
  const existing = new Set(all.map(owner));
  // A test that cannot run, as for want of targets, does not show all its names. Nor does a corpus under --input.
  const uncertain = all.filter(({ problems, meta }) => problems || meta.casesFrom !== undefined);
  const stems = [...new Set(uncertain.map(({ file, stem }) => owner({ file, name: stem })))];
  const passed = new Set(results.filter(({ status }) => status === "passed").map(owner));
  const used = new Set(results.flatMap(({ snapshots }) => snapshots ?? []));
  const isData = dataOf(all, project);

  const { snapshots } = findTestFiles(project);
  const unused = snapshots.filter((path) => {
    const name = basename(path).match(SNAPSHOT_NAME)?.[1];
    if (name === undefined || used.has(path) || isData(path) || !entryAt(path)?.isFile) return false;

    const test = owner({ file: path, name });
    if (existing.has(test)) return passed.has(test);
    return isFull && !stems.some((stem) => test.startsWith(`${stem}[`));
  });
  return withoutLinkedTo(unused, snapshots).sort(compareCodePoints);
}

/** Deletes the snapshots that no test uses, or without `prune` warns of them. */
export function tidySnapshots(project: Project, use: SnapshotUse, prune: boolean, emit: Reporter): void {
  if (!prune && !use.isFull) return;
  const unused = unusedSnapshots(project, use);
  const show = (path: string): string => displayPath(path, project.repoRoot);

  if (!prune) {
    if (unused.length === 0) return;
    const names = [...unused.slice(0, MOST_NAMED).map(show), ...unused.length > MOST_NAMED ? ["…"] : []].join(", ");
    const message = `${
      count(unused.length, "snapshot")
    } that no test uses: ${names}; --update --prune deletes such files`;
    return emit({ type: "notice", level: "warning", message });
  }

  for (const path of unused) {
    try {
      Deno.removeSync(path);
    } catch (error) {
      throw new Refusal(`cannot delete the snapshot ${show(path)}: ${reasonOf(error)}`, "make its folder writable");
    }
    emit({ type: "notice", level: "note", message: `deleted ${show(path)}, which no test uses` });
  }
  if (!use.isFull) emit({ type: "notice", level: "note", message: "only the selected tests' snapshots were pruned" });
}
