/** A line that starts as a comment does, or a comment at the end of one. */
const COMMENT = /^\s*(?:#(?![[!])|\/\/|\/\*|\* |\*\/|-- ).*|\s(?:#(?!\[)|\/\/|\/\*).*/;

/** Whether a patch seems to change nothing but comments, blank lines and the space at the end of lines. */
export function changesOnlyComments(patch: string): boolean {
  const lines = patch.split("\n").filter((line) => /^[+-]/.test(line) && !/^(?:\+\+\+|---) /.test(line));

  const codeOf = (sign: string): string =>
    lines.filter((line) => line.startsWith(sign))
      .map((line) => line.slice(1).replace(COMMENT, "").trimEnd())
      .filter(Boolean)
      .join("\n");

  return lines.length > 0 && codeOf("-") === codeOf("+");
}
