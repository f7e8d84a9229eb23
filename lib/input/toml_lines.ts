import { escapeRegExp } from "../base/text.ts";

/** The line of a key in TOML text, found by walking down its path. Undefined when the layout hides it. */
export function lineOf(text: string, path: readonly string[]): number | undefined {
  let offset = 0;
  for (const [index, key] of path.entries()) {
    const isIndex = index > 0 && /^\d+$/.test(key);
    const name = escapeRegExp(isIndex ? path[index - 1] : key);
    const finder = isIndex ? `^[ \\t]*\\[\\[[\\w.]*${name}\\]\\]` : `^[^#\\n]*?(?<![\\w-])"?${name}"?[ \\t]*[=.\\]]`;
    const matches = [...text.slice(offset).matchAll(new RegExp(finder, "gm"))];
    const match = matches[isIndex ? Number(key) : 0];
    if (match) offset += match.index;
    else if (!isIndex && index === 0) return undefined;
    else break;
  }
  return path.length === 0 ? undefined : text.slice(0, offset).split("\n").length;
}
