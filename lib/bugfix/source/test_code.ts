// Which of a project's code is there for its tests, though neither its name nor its folder says so.
import { basename } from "node:path";
import { isTestFile, subjectOf } from "../model/test_files.ts";
import { inlineTestLines } from "./inline_tests.ts";
import { languageOf, rustModule } from "./languages.ts";
import type { SourceLine, SourceTree } from "./source_tree.ts";

const SUPPORT_PATH =
  /(?:^|\/)_*(?:testing|test[_-]?(?:util|helper|support|lib|kit)s?|fixtures|mocks|fakes|e2e)_*(?:\/|\.\w+$)|^spec\//i;
const DATA_PATH =
  /(?:^|\/)_*(?:testing|test[_-]?data|fixtures|goldens?|expected)_*\/|\.(?:golden|expected|approved)(?:\.\w+)?$/i;
const HELPER_PATH = /helper|support|assert|matcher/i;
const PUBLIC_FUNCTION = /^(?:export )?(?:async )?(?:def|function|const|func|class) ([a-zA-Z]\w*)/gm;
const CHECKING_NAME = /^(?:assert|check|expect|verify)/i;
const ASSERTION = /\bassert|\bexpect\(|AssertionError/;

/** Tells test code from source, for the bugs of one test file. */
export class TestCodeDetector {
  readonly #isHelper = new Map<string, boolean>();
  readonly #inlineLines = new Map<string, [number, number][]>();
  #rustTestModules?: Set<string>;
  #wordsInSource?: Set<string>;

  constructor(private readonly tree: SourceTree, private readonly testFile: string) {}

  /** Only tests import a project's main module too, so that alone makes no helper. */
  #looksLikeHelper(file: string): boolean {
    if (SUPPORT_PATH.test(file)) return true;

    const text = this.tree.text(file);
    const names = [...text.matchAll(PUBLIC_FUNCTION)].map(([, name]) => name);
    const onlyChecks = names.length > 0 && names.every((name) => CHECKING_NAME.test(name));
    const asserts = languageOf(file)!.testFramework.test(text) ||
      (ASSERTION.test(text) && (onlyChecks || HELPER_PATH.test(file)));

    // A pytest plugin uses the framework too, but nothing imports it. A Go file is seen without an import.
    return asserts && (file.endsWith(".go") || this.tree.importersOf(file).length > 0);
  }

  /** The Rust files that a `#[cfg(test)] mod NAME;` declares. */
  #findRustTestModules(): Set<string> {
    const { tree } = this;

    return new Set(
      tree.files.filter((file) => file.endsWith(".rs")).flatMap((parent) =>
        [...tree.text(parent).matchAll(/#\[cfg\(test\)\]\s*(?:pub\S* )?mod (\w+);/g)]
          .flatMap(([, name]) => tree.resolve(rustModule(name, parent), languageOf(parent)!))
      ),
    );
  }

  /** Whether a file that is no code holds inputs or expected results: its path says so, and no source names it. */
  #isTestData(file: string): boolean {
    if (!DATA_PATH.test(file)) return false;

    this.#wordsInSource ??= new Set(
      this.tree.files.filter((other) => languageOf(other) && !this.isFile(other))
        .flatMap((source) =>
          this.tree.lines(source).filter((_, index) => !this.isAt({ file: source, line: index + 1 }))
        )
        .flatMap((line) => line.match(/[\w.-]+/g) ?? []),
    );
    return !this.#wordsInSource.has(basename(file));
  }

  #judge(file: string): boolean {
    if (!languageOf(file)) return this.#isTestData(file);
    if (file.endsWith(".rs")) return (this.#rustTestModules ??= this.#findRustTestModules()).has(file);

    // test_helpers.py tests helpers.py.
    if (subjectOf(file) === subjectOf(this.testFile) || !this.#looksLikeHelper(file)) return false;
    return this.tree.importersOf(file).every((importer) => this.isFile(importer));
  }

  /** Whether a whole file is a test, or a helper or data that only tests use. */
  isFile(file: string): boolean {
    if (isTestFile(file) || basename(file) === "conftest.py") return true;

    if (!this.#isHelper.has(file)) {
      // The provisional answer ends a cycle of imports.
      this.#isHelper.set(file, true);
      this.#isHelper.set(file, this.#judge(file));
    }

    return this.#isHelper.get(file)!;
  }

  /** Whether a line is test code. In Rust, a file can hold both kinds. */
  isAt({ file, line }: SourceLine): boolean {
    if (this.isFile(file)) return true;
    if (!file.endsWith(".rs")) return file === this.testFile;

    if (!this.#inlineLines.has(file)) this.#inlineLines.set(file, inlineTestLines(file, this.tree.text(file)));
    const isDoctest = /^\s*\/\/[/!]/.test(this.tree.lines(file)[line - 1] ?? "");
    return isDoctest || this.#inlineLines.get(file)!.some(([first, last]) => line >= first && line <= last);
  }
}
