// The names of test files, which are unique in a suite.
import { extname } from "node:path";
import { Refusal } from "../base/errors.ts";
import { stemOf, type Variant } from "./variants.ts";

const FORBIDDEN = /[[\]\x00-\x1f]/;

/** Names each file by its stem. A listed transcript whose stem is taken is named by its path, as in `docs.api.README`. */
export function nameFiles(
  files: readonly string[],
  listed: ReadonlySet<string>,
  show: (path: string) => string,
): Map<string, string> {
  const byStem = Map.groupBy(files, stemOf);
  const nameOf = (file: string): string => {
    const stem = stemOf(file);
    if (!listed.has(file) || byStem.get(stem)!.length === 1) return stem;
    return show(file).slice(0, -extname(file).length).split("/").filter(Boolean).join(".");
  };
  return new Map(files.map((file) => [file, nameOf(file)]));
}

/** A variant under the name that its file was given. */
export function renamed(variant: Variant, stem: string): Variant {
  return stem === variant.stem ? variant : { ...variant, stem, name: stem + variant.name.slice(variant.stem.length) };
}

/** What is wrong with the names of some files. */
export function nameErrors(names: ReadonlyMap<string, string>, show: (path: string) => string): Refusal[] {
  return [...Map.groupBy(names.keys(), (file) => names.get(file)!)].flatMap(([name, sharing]) => {
    if (FORBIDDEN.test(name)) {
      return new Refusal(
        `${show(sharing[0])}: a test's name cannot hold brackets or control characters`,
        "rename the file",
      );
    }
    if (sharing.length === 1) return [];
    return new Refusal(
      `${sharing.map(show).join(" and ")} are both named ${name}`,
      "rename one: names are unique in a suite",
    );
  });
}
