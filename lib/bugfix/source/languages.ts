// What the loop needs to know of each language. It reads code with patterns, so its answers are good guesses.
import { dirname, extname, join } from "node:path";

/** How a language defines names and imports files. */
export interface Language {
  extensions: readonly string[];
  /** Matches a line that defines a name, which is in whichever group matched. */
  definition: RegExp;
  /** Matches code that uses a test framework. */
  testFramework: RegExp;
  /**
   * For each import in a file, the paths that it may mean, likeliest first and without their extension. A path that
   * starts with `*` is only the end of one, and one that ends in a slash is all the files of a folder.
   */
  imports(text: string, file: string): string[][];
}

function pythonModule(dotted: string, file: string): string[] {
  const dots = dotted.match(/^\.*/)![0].length;
  const path = dotted.slice(dots).replaceAll(".", "/");
  const near = join(dirname(file), "../".repeat(Math.max(0, dots - 1)), path);
  const places = dots > 0 ? [near] : [path, near, `*/${path}`];
  return places.flatMap((place) => [place, `${place}/__init__`]);
}

const python: Language = {
  extensions: [".py"],
  definition: /^\s*(?:async )?(?:def|class) (\w+)|^(\w+)(?:: [^=]+)? = /,
  testFramework: /^\s*(?:import|from) (?:pytest|unittest|hypothesis)\b/m,

  imports(text, file) {
    const plain = [...text.matchAll(/^[ \t]*import (.+)/gm)]
      .flatMap(([, list]) => list.split(",").map((item) => item.trim().split(" ")[0]));

    // In `from a import b`, b may be a module too.
    const from = [...text.matchAll(/^[ \t]*from ([\w.]+) import (\([^)]*\)|.+)/gm)].flatMap(([, module, list]) => {
      const prefix = module.endsWith(".") ? module : `${module}.`;
      return [module, ...(list.match(/\w+/g) ?? []).map((name) => prefix + name)];
    });

    return [...plain, ...from].map((module) => pythonModule(module, file));
  },
};

/** The paths that a JavaScript import may mean. An alias such as `@/a` is taken for the end of a path. */
export function scriptModule(specifier: string, file: string): string[] {
  const bare = specifier.replace(/\.[cm]?[jt]sx?$/, "");
  const alias = bare.match(/^(?:[@~]\/|#|(?=src\/))(.+)/)?.[1];
  const places = bare.startsWith(".") ? [join(dirname(file), bare, ".")] : alias ? [alias, `*/${alias}`] : [];
  return places.map((place) => place.replace(/\/$/, "")).flatMap((place) => [place, join(place, "index")]);
}

const javascript: Language = {
  extensions: [".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".mjs", ".cjs"],
  definition: new RegExp(
    [
      /\b(?:function\*?|class) +([\w$]+)/,
      /^(?:export )?(?:const|let|var|enum) ([\w$]+)/,
      /^(?:module\.)?exports\.([\w$]+) *=/,
      /\.prototype\.([\w$]+) *=/,
      /^\s+(?:(?:static|async|get|set|public|private) )*(?!(?:if|for|while|switch|catch)\b)([\w$]+) ?\([^"']*\{$/,
    ].map(({ source }) => source).join("|"),
  ),
  testFramework: /(?:from |require\()["'](?:vitest|@jest\/globals|node:test|chai|@testing-library\/[^"']+)["']/,

  imports: (text, file) =>
    [...text.matchAll(/\b(?:from|import|require) ?\(?["']([^"'\n]+)["']/g)].map(([, name]) => scriptModule(name, file)),
};

const go: Language = {
  extensions: [".go"],
  definition: /^func (?:\([^)]*\) )?(\w+)|^(?:type|var|const) (\w+)/,
  testFramework: /^(?:import)?\s+"testing"$/m,

  // An import starts with the module's name, of any length, and ends with the package's folder.
  imports: (text) =>
    [...text.matchAll(/^(?:import|\t) ?(?:[\w.]+ )?"([\w.-]+\/[\w./-]+)"$/gm)].map(([, path]) => {
      const parts = path.split("/");
      return parts.slice(1).map((_, index) => `${parts.slice(index + 1).join("/")}/`);
    }),
};

/** The paths that `mod name;` may mean. */
export function rustModule(name: string, file: string): string[] {
  const folders = [file.replace(/\.rs$/, ""), dirname(file)];
  return folders.flatMap((folder) => [join(folder, name), join(folder, name, "mod")]);
}

const rust: Language = {
  extensions: [".rs"],
  definition: /\b(?:fn|struct|enum|trait|const|static|macro_rules!) (?!fn\b)(\w+)|^impl\b.* for (\w+)/,
  testFramework: /^#!\[cfg\(test\)\]/m,

  imports: (text, file) =>
    [...text.matchAll(/(?<!#\[cfg\(test\)\]\s{0,20}(?:pub\S* )?)\bmod (\w+);/g)]
      .map(([, name]) => rustModule(name, file)),
};

const LANGUAGES = [python, javascript, go, rust];

/** The language of a file, if it is a known one. */
export function languageOf(file: string): Language | undefined {
  const extension = extname(file);
  return LANGUAGES.find(({ extensions }) => extensions.includes(extension));
}
