// Where two targets differ in the files that they leave.
import { dirname } from "node:path";
import { compareCodePoints, count } from "../base/text.ts";
import type { ObservedFile, ObservedFiles } from "../model/job.ts";
import type { Leeway } from "./difference.ts";
import type { FieldDifference } from "./fields.ts";

/** Something said of a file, which a message shows as it is and not as a quoted value. */
export class Remark {
  constructor(readonly text: string) {}
}

function typeOf({ type }: ObservedFile): Remark {
  return new Remark(type === "special" ? "a special file" : `a ${type}`);
}

function modeOf({ mode }: ObservedFile): Remark {
  return new Remark(`0o${mode.toString(8).padStart(3, "0")}`);
}

function contentDifference(left: ObservedFile, right: ObservedFile, leeway: Leeway): [unknown, unknown] | undefined {
  if (left.text !== undefined && right.text !== undefined) return leeway.textDifference(left.text, right.text);
  if (left.digest === right.digest) return undefined;

  const describe = ({ size, digest }: ObservedFile): Remark => new Remark(`${count(size, "byte")}, hash ${digest}`);
  return [describe(left), describe(right)];
}

function* differencesAt(
  path: string,
  left: ObservedFile | undefined,
  right: ObservedFile | undefined,
  leeway: Leeway,
): Generator<FieldDifference> {
  const root = "files";
  if (!left || !right || left.type !== right.type) {
    const [ours, theirs] = [left, right].map((file) => file && typeOf(file));
    if (ours || theirs) yield { root, path: left && right ? [path, "type"] : [path], left: ours, right: theirs };
    return;
  }

  const isLink = left.type === "link";
  // A link's target is a name, so no tolerance applies.
  const content = isLink ? [left.text, right.text] : contentDifference(left, right, leeway);
  if (content && content[0] !== content[1]) {
    yield { root, path: [path, isLink ? "link" : "content"], left: content[0], right: content[1] };
  }
  if (left.mode !== right.mode) yield { root, path: [path, "mode"], left: modeOf(left), right: modeOf(right) };
}

/** The files of two targets, followed from step to step. */
export class FilePair {
  readonly #sides: Map<string, ObservedFile>[] = [new Map(), new Map()];
  readonly #changed = new Set<string>();

  constructor(private readonly leeway: Leeway) {}

  /** Takes in what each side has changed. If both were looked at, returns how the changed paths now differ. */
  advance(leftChanges: ObservedFiles | undefined, rightChanges: ObservedFiles | undefined): FieldDifference[] {
    [leftChanges, rightChanges].forEach((changes, side) => {
      for (const [path, state] of changes ?? []) {
        this.#changed.add(path);
        if (state) this.#sides[side].set(path, state);
        else this.#sides[side].delete(path);
      }
    });
    if (!leftChanges || !rightChanges) return [];

    const changed = [...this.#changed].sort(compareCodePoints);
    this.#changed.clear();
    const [left, right] = this.#sides;
    // A folder that only one side has is one difference, whatever it holds.
    const isOnOneSide = (folder: string): boolean => left.has(folder) !== right.has(folder);
    return changed
      .filter((path) => !isOnOneSide(dirname(path)))
      .flatMap((path) => [...differencesAt(path, left.get(path), right.get(path), this.leeway)])
      .filter((difference) => !this.leeway.ignores(difference));
  }
}
