// Where the bug may be when no traceback says so, as with a plain wrong value. The names that the failing test uses
// are looked up in the source, and the closer one stands to the failure, the more its file counts.
import { basename, dirname } from "node:path";
import type { TestCase } from "../model/test_case.ts";
import { subjectOf } from "../model/test_files.ts";
import { type Language, languageOf } from "./languages.ts";
import type { SourceLine, SourceTree } from "./source_tree.ts";
import type { TestCodeDetector } from "./test_code.ts";

/** What each kind of evidence is worth. */
const WEIGHT = {
  failingLine: 10,
  testName: 10,
  namedPath: 10,
  sameSubject: 8,
  testBody: 4,
  message: 3,
  testHelper: 3,
  imported: 1,
  /** The share that a function passes on to those it calls. */
  callee: 0.3,
  /** The share that is left for a file which the test cannot reach through imports. */
  unreachable: 0.1,
};

/** A source file, with the line of the definition that speaks most against it. */
export interface Suspect {
  file: string;
  line?: number;
  /** Nothing speaks against it but that the test's file imports it. */
  isOnlyImported?: boolean;
}

/** A failed test, and where in the test code it failed, innermost first. */
interface Failure {
  test: TestCase;
  testFile: string;
  testFrames: readonly SourceLine[];
}

function namesIn(code: readonly string[]): Set<string> {
  const text = code.filter((line) => !/^\s*(?:#|\/\/(?![/!]))/.test(line)).join("\n");
  return new Set(text.replace(/"[^"\n]*"|'[^'\n]*'/g, "").match(/[A-Za-z_$][\w$]*/g));
}

/** The names that a test's own name may refer to: `parse_url`, `parseUrl` and `ParseUrl` for `test_parse_url_twice`. */
function namesInTitle(title: string): Set<string> {
  const names = new Set<string>();

  for (const word of title.replace(/\[.*/, "").match(/\w+/g)?.slice(0, 20) ?? []) {
    const parts = word.replace(/^test_?|Tests?$/gi, "").split(/_|(?<=[a-z\d])(?=[A-Z])/).filter(Boolean).slice(0, 6);

    for (let length = 1; length <= parts.length; length++) {
      const start = parts.slice(0, length);
      const pascal = start.map((part) => part[0].toUpperCase() + part.slice(1)).join("");
      names.add(start.join("_").toLowerCase()).add(pascal).add(pascal[0].toLowerCase() + pascal.slice(1));
    }
  }

  return names;
}

/** The files that a file imports, directly or not, with the number of imports in between. */
function reachableFrom(file: string, tree: SourceTree): Map<string, number> {
  const distances = new Map([[file, 0]]);

  // A Go package is one scope, and a Rust test names its crate, not a file.
  const isInScope = (other: string): boolean =>
    file.endsWith(".go")
      ? other.endsWith(".go") && dirname(other) === dirname(file)
      : /\/(?:lib|main)\.rs$/.test(other);
  if (/\.(?:go|rs)$/.test(file)) {
    for (const other of tree.files.filter(isInScope)) distances.set(other, 1);
  }

  for (const [importer, distance] of distances) {
    for (const imported of tree.importsOf(importer)) {
      if (!distances.has(imported)) distances.set(imported, distance + 1);
    }
  }

  return distances;
}

/** Adds up the evidence against each source file. */
class SuspectScores {
  readonly #scores = new Map<string, { total: number; best: number; line?: number }>();
  readonly #reachable: Map<string, number>;

  constructor(
    private readonly tree: SourceTree,
    private readonly code: TestCodeDetector,
    private readonly failure: Failure,
  ) {
    const all = [...reachableFrom(failure.testFile, tree)];
    this.#reachable = new Map(all.filter(([file]) => !code.isAt({ file, line: 0 })));
  }

  #add(file: string, weight: number, line?: number): void {
    const score = this.#scores.get(file) ?? { total: 0, best: 0 };
    const isBest = line !== undefined && weight > score.best;
    this.#scores.set(file, { ...score, total: score.total + weight, ...isBest && { best: weight, line } });
  }

  /** The test's own code: from its first line, or else from the least indented line above the failure. */
  #body(): string[] {
    const { test, testFile, testFrames } = this.failure;
    const lines = this.tree.lines(testFile);
    let line = test.line ?? testFrames.findLast(({ file }) => file === testFile)?.line;
    if (line === undefined) return [...lines];

    const startsTest = /\b(?:def|fn|func) |\b(?:it|test|step)(?:\.\w+)*\(/;
    if (test.line === undefined) { while (line > 1 && !startsTest.test(lines[line - 1] ?? "")) line--; }

    // A Python test starts at its decorators, and a doctest is a comment above what it documents.
    const start = line;
    while (line < lines.length && /^\s*(?:[@)]|\/\/[/!])|^\s+[^d\s].*,$/.test(lines[line - 1])) line++;
    return [...lines.slice(start - 1, line - 1), ...this.tree.blockAt({ file: testFile, line })];
  }

  #weightsOfNames(language: Language): Map<string, number> {
    const { test, testFile, testFrames } = this.failure;
    const weights = new Map<string, number>();
    const weigh = (names: Iterable<string>, weight: number): void => {
      for (const name of names) weights.set(name, (weights.get(name) ?? 0) + weight);
    };

    const body = namesIn(this.#body());
    const helpers = [...body].flatMap((name) => this.tree.definitionsOf(name, language))
      .filter((place) => place.file === testFile && place.line !== test.line && this.code.isAt(place));

    weigh(namesIn(testFrames.flatMap((frame) => this.tree.blockAt(frame))), WEIGHT.failingLine);
    weigh(body, WEIGHT.testBody);
    weigh(namesIn(helpers.flatMap((place) => this.tree.blockAt(place))), WEIGHT.testHelper);
    weigh(namesIn([test.message.slice(0, 2000)]), WEIGHT.message);
    weigh(namesInTitle(test.name), WEIGHT.testName);
    return weights;
  }

  /** Where the source defines a name, once for each file, with that file's share of the suspicion. */
  #definitions(name: string, language: Language): [SourceLine, number][] {
    const places = this.tree.definitionsOf(name, language).filter((place) => !this.code.isAt(place));
    const firsts = [...Map.groupBy(places, ({ file }) => file).values()].map(([first]) => first);
    const isNear = ({ file }: SourceLine): boolean => this.#reachable.size === 0 || this.#reachable.has(file);
    const rivals = Math.max(1, firsts.filter(isNear).length);
    return firsts.map((place) => [place, (isNear(place) ? 1 : WEIGHT.unreachable / firsts.length) / rivals]);
  }

  /** A name that many test files use, such as the main constructor, says little about this test. */
  #rarity(name: string, otherTests: readonly string[]): number {
    return 1 / (1 + Math.log2(1 + otherTests.filter((text) => text.includes(name)).length));
  }

  addNames(language: Language): void {
    const { tree, code, failure } = this;
    const otherTests = tree.files
      .filter((file) => file !== failure.testFile && languageOf(file) === language && code.isFile(file))
      .slice(0, 200).map((file) => tree.text(file));

    for (const [name, weight] of this.#weightsOfNames(language)) {
      const definitions = this.#definitions(name, language);
      const rarity = definitions.length > 0 ? this.#rarity(name, otherTests) : 0;

      for (const [place, share] of definitions) {
        this.#add(place.file, weight * rarity * share, place.line);
        if (definitions.length <= 3) this.#addCallees(place, weight * rarity * share * WEIGHT.callee, language);
      }
    }
  }

  #addCallees(caller: SourceLine, weight: number, language: Language): void {
    const shares = new Map<string, number>();

    for (const name of namesIn(this.tree.blockAt(caller).slice(0, 200))) {
      const definitions = this.#definitions(name, language);
      if (definitions.some(([{ file }]) => file === caller.file)) continue;

      for (const [{ file }, share] of definitions) shares.set(file, Math.max(share, shares.get(file) ?? 0));
    }

    for (const [file, share] of shares) this.#add(file, weight * share);
  }

  /** Source files that the test names by their path, as a test of a command does. */
  addNamedPaths(): void {
    const { test, testFile } = this.failure;
    const text = `${this.#body().join("\n")}\n${test.message}`.slice(0, 100_000);
    const words = new Set(text.replace(/\{\{\w+\}\}\//g, " ").match(/[\w./-]+/g));

    for (const word of [...words].filter((word) => /\w[./]\w|^\.\//.test(word))) {
      const file = this.tree.find(word) ?? this.tree.find(`${dirname(testFile)}/${word}`);
      if (file && !this.code.isAt({ file, line: 0 })) this.#add(file, WEIGHT.namedPath);
    }
  }

  addNamesakes(): void {
    const { testFile } = this.failure;
    const subjectOfSource = (file: string): string =>
      /^(?:index|mod|__init__)\./.test(basename(file)) ? basename(dirname(file)) : subjectOf(file);
    const namesakes = this.tree.files.filter((file) =>
      languageOf(file) && languageOf(file) === languageOf(testFile) && subjectOfSource(file) === subjectOf(testFile) &&
      !this.code.isAt({ file, line: 0 })
    );
    const near = namesakes.filter((file) => this.#reachable.has(file));

    for (const file of near.length > 0 ? near : namesakes) this.#add(file, WEIGHT.sameSubject / (near.length || 2));
  }

  ranking(): Suspect[] {
    const accused = new Set(this.#scores.keys());

    // A Go test reaches its whole package alike, which singles out no file.
    const imported = accused.size > 0 && this.failure.testFile.endsWith(".go") ? [] : this.#reachable;
    for (const [file, distance] of imported) this.#add(file, WEIGHT.imported / (1 + distance) ** 2);

    const scores = [...this.#scores].sort(([, a], [, b]) => b.total - a.total);
    return scores.map(([file, { line }]) => ({ file, line, isOnlyImported: !accused.has(file) }));
  }
}

/** The source files that may hold the bug, likeliest first. */
export function suspectsOf(failure: Failure, tree: SourceTree, code: TestCodeDetector): Suspect[] {
  if (!failure.testFile) return [];

  const evidence = new SuspectScores(tree, code, failure);
  const language = languageOf(failure.testFile);
  evidence.addNamedPaths();

  if (language) {
    evidence.addNames(language);
    evidence.addNamesakes();
  }

  return evidence.ranking();
}
