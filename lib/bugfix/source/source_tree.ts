import { basename, dirname, join, relative, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { attempt, entryAt, isFile, isWithin } from "../../base/files.ts";
import { askGit } from "../../process/git.ts";
import { filesAt } from "../model/test_files.ts";
import { type Language, languageOf } from "./languages.ts";

const THIRD_PARTY = /(?:^|\/)(?:node_modules|site-packages|dist-packages|\.venv)\//;

/** A larger file is data or generated, and is not searched. */
const MOST_READ_BYTES = 1_000_000;

/** A place in a file of the project. The path is relative to the repo root, and the line counts from 1. */
export interface SourceLine {
  file: string;
  line: number;
}

/** A path or file URL from a report, relative to the repo root; undefined unless it is a file of the project. */
export function projectFile(path: string, repoRoot: string): string | undefined {
  const absolute = attempt(() => path.startsWith("file://") ? fileURLToPath(path) : resolve(repoRoot, path));
  if (!absolute || !isWithin(absolute, repoRoot) || !isFile(absolute)) return undefined;

  const file = relative(repoRoot, absolute);
  return THIRD_PARTY.test(file) ? undefined : file;
}

/** The project's files that git does not ignore, relative to its root. */
export function listProjectFiles(repoRoot: string): string[] {
  const { ok, stdout } = askGit(repoRoot, ["ls-files", "-z", "--cached", "--others", "--exclude-standard"]);
  const files = ok ? stdout.split("\0") : filesAt(repoRoot).map((path) => relative(repoRoot, path));
  return files.filter((file) => file && !THIRD_PARTY.test(file) && !file.startsWith(".badguys/"));
}

function remembered<Key, Value>(cache: Map<Key, Value>, key: Key, compute: () => Value): Value {
  if (!cache.has(key)) cache.set(key, compute());
  return cache.get(key)!;
}

/** The project's code: what each file defines and imports. A file is read once, so make a new one after a change. */
export class SourceTree {
  readonly #lines = new Map<string, string[]>();
  readonly #imports = new Map<string, string[]>();
  readonly #definitions = new Map<Language, Map<string, SourceLine[]>>();
  #files?: string[];
  #byStem?: Map<string, string[]>;
  #byFolder?: Map<string, string[]>;
  #importers?: Map<string, string[]>;

  /** `contents` stands in for the disk. */
  constructor(readonly root: string, private readonly contents?: Record<string, string>) {}

  get files(): readonly string[] {
    return this.#files ??= this.contents ? Object.keys(this.contents) : listProjectFiles(this.root);
  }

  /** A path from a report or a config, relative to the root; undefined unless it is a file of the project. */
  find(path: string): string | undefined {
    if (!this.contents) return projectFile(path, this.root);

    const file = relative(this.root, resolve(this.root, path));
    return Object.hasOwn(this.contents, file) ? file : undefined;
  }

  /** None for a file that is missing or huge. */
  lines(file: string): readonly string[] {
    return remembered(this.#lines, file, () => {
      const path = join(this.root, file);
      const entry = this.contents ? undefined : entryAt(path);
      const isReadable = entry?.isFile && entry.size <= MOST_READ_BYTES;
      const text = isReadable ? attempt(() => Deno.readTextFileSync(path)) : this.contents?.[file];

      // A minified line would make the patterns slow.
      return text?.replace(/^\uFEFF/, "").split(/\r?\n/).map((line) => line.slice(0, 1000)) ?? [];
    });
  }

  text(file: string): string {
    return this.lines(file).join("\n");
  }

  /** The files that the first fitting one of a language's import paths means. */
  resolve(paths: readonly string[], language: Language): string[] {
    const stemOf = (file: string): string => file.replace(/\.\w+$/, "");
    const byStem = this.#byStem ??= Map.groupBy(this.files, (file) => basename(stemOf(file)));
    const byFolder = this.#byFolder ??= Map.groupBy(this.files, (file) => `${dirname(file)}/`);

    for (const path of paths) {
      const fits = (file: string): boolean =>
        path.startsWith("*") ? stemOf(file).endsWith(path.slice(1)) : stemOf(file) === path;
      const named = path.endsWith("/") ? byFolder.get(path) : byStem.get(basename(path))?.filter(fits);
      const found = named?.filter((file) => languageOf(file) === language) ?? [];
      if (found.length > 0) return found;
    }

    return [];
  }

  /** The project's files that a file imports. */
  importsOf(file: string): string[] {
    return remembered(this.#imports, file, () => {
      const language = languageOf(file);
      const found = language?.imports(this.text(file), file).flatMap((paths) => this.resolve(paths, language));
      return [...new Set(found)].filter((other) => other !== file);
    });
  }

  /** The project's files that import a file. */
  importersOf(file: string): string[] {
    if (!this.#importers) {
      this.#importers = new Map();

      for (const importer of this.files) {
        for (const imported of this.importsOf(importer)) remembered(this.#importers, imported, () => []).push(importer);
      }
    }

    return this.#importers.get(file) ?? [];
  }

  /** Where the project's code in a language defines a name. */
  definitionsOf(name: string, language: Language): readonly SourceLine[] {
    const all = remembered(this.#definitions, language, () => {
      const places = new Map<string, SourceLine[]>();

      for (const file of this.files.filter((file) => languageOf(file) === language)) {
        for (const [index, text] of this.lines(file).entries()) {
          const defined = text.match(language.definition)?.slice(1).find(Boolean);
          if (defined) remembered(places, defined, () => []).push({ file, line: index + 1 });
        }
      }

      return places;
    });

    return all.get(name) ?? [];
  }

  /** The statement or definition that starts on a line: that line, and those below it that are indented more. */
  blockAt({ file, line }: SourceLine): string[] {
    const lines = this.lines(file);
    const depth = lines[line - 1]?.search(/\S/) ?? 0;
    const goesOn = (text: string): boolean => {
      const start = text.search(/\S/);
      return start < 0 || start > depth || (start === depth && /^[)\]}].*[:{(]$|^(?:where|\{)$/.test(text.trim()));
    };

    let end = line;
    while (end < lines.length && goesOn(lines[end])) end++;
    return lines.slice(line - 1, end);
  }
}
