// Puts values into a shell script so that each stays one word of plain text, wherever in the script it stands.
import { escapeRegExp, shellWord } from "../base/text.ts";

/** How the shell reads what stands at some place. `raw` is a here-document that expands nothing. */
type Quoting = "none" | "single" | "double" | "document" | "raw";

/** Text that means itself in any quoting. The last two characters mark a value that a second pass fills in. */
const PLAIN = /^(?!\w+=)[\w@%+=:,./\ufdd0\ufdd1-]+$/;
const HERE_DOCUMENT = /^<<-?[ \t]*(\\?)(['"]?)([\w.-]+)\2/;

/** The quoting in force at the end of the start of a script. */
function quotingAfter(script: string): Quoting {
  // The characters that would close what is open, innermost last.
  const open: string[] = [];
  const documents: { end: string; isRaw: boolean }[] = [];

  for (let at = 0; at < script.length; at++) {
    const char = script[at];
    const closer = open.at(-1);

    if (char === closer) open.pop();
    else if (closer === "'") continue;
    else if (char === "\\") at++;
    else if (char === "`" || char === '"') open.push(char);
    else if (script.startsWith("$(", at)) (open.push(")"), at++);
    else if (closer === '"') continue;
    else if (char === "'") open.push(char);
    else if (char === "(") open.push(")");
    else if (char === "#" && /^[\s;&|(]?$/.test(script[at - 1] ?? "")) {
      at = `${script}\n`.indexOf("\n", at) - 1;
    } else if (char === "<") {
      const [, backslash, mark, end] = HERE_DOCUMENT.exec(script.slice(at)) ?? [];
      if (end) documents.push({ end, isRaw: Boolean(backslash || mark) });
    } else if (char === "\n") {
      for (const { end, isRaw } of documents.splice(0)) {
        const last = new RegExp(`\\n\\t*${end.replaceAll(".", "\\.")}(?=\\n)`).exec(script.slice(at));
        if (!last) return isRaw ? "raw" : "document";
        at += last.index + last[0].length;
      }
    }
  }
  return open.at(-1) === "'" ? "single" : open.at(-1) === '"' ? "double" : "none";
}

/** `${v+"$v"}` is one word both inside and outside double quotes. */
function reference(variable: string, quoting: Quoting): string {
  if (quoting === "single") return `'"$${variable}"'`;
  return quoting === "document" ? `\${${variable}}` : `\${${variable}+"$${variable}"}`;
}

/**
 * Replaces each match of `placeholder` with its words. Those that a shell could misread go into variables, whose names
 * start with `prefix`. So even where the quoting is misjudged, a value is never run.
 *
 * ```ts
 * fillShell("cat {{f}}", /\{\{f\}\}/g, () => ["a b"], "_v"); // _v1='a b'; cat ${_v1+"$_v1"}
 * ```
 */
export function fillShell(
  script: string,
  placeholder: RegExp,
  wordsOf: (match: RegExpExecArray) => readonly string[] | { literal: string },
  prefix: string,
): string {
  const assignments: string[] = [];
  let filled = "";
  let copied = 0;

  for (const match of script.matchAll(placeholder)) {
    filled += script.slice(copied, match.index);
    copied = match.index + match[0].length;
    const words = wordsOf(match);
    if ("literal" in words) {
      filled += words.literal;
      continue;
    }

    const quoting = quotingAfter(filled);
    if (quoting === "raw") {
      if (words.some((word) => word.includes("\n"))) throw new RangeError("a value with a line break");
      filled += words.join(" ");
      continue;
    }

    // Otherwise the value would become part of a variable's name, or the number of a redirection.
    if (quoting !== "single") filled = filled.replace(/(?<![\\$])\$$/, "\\$");
    const wouldFuse = /\$\w+$/.test(filled) || /[<>]/.test(script[copied] ?? "");
    filled += words.map((word) => {
      if (PLAIN.test(word) && !wouldFuse) return word;
      const variable = `${prefix}${assignments.length + 1}`;
      assignments.push(
        `${variable}=${word.includes("\ufdd0") ? `'${word.replaceAll("'", `'\\''`)}'` : shellWord(word)}; `,
      );
      return reference(variable, quoting);
    }).join(" ");
  }
  return assignments.join("") + filled + script.slice(copied);
}

/** Whether a filled script has these words in a row, each as it is or in one of `fillShell`'s variables. */
export function hasWords(script: string, words: readonly string[]): boolean {
  const patterns = words.map((word) => {
    const assignments = script.matchAll(new RegExp(`(\\w+)=${escapeRegExp(shellWord(word))}; `, "g"));
    const spellings = [word, ...[...assignments].map(([, variable]) => reference(variable, "none"))];
    return `(?:${spellings.map(escapeRegExp).join("|")})`;
  });
  return new RegExp(`(?<![\\w./-])${patterns.join(" ")}(?![\\w./-])`).test(script);
}
