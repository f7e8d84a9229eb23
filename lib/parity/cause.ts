// Tells differences apart by their kind, whatever input brought them about.
import { basename } from "node:path";
import type { Finished } from "../suite/unit_runner.ts";
import type { FieldDifference } from "./fields.ts";
import { Remark } from "./file_differences.ts";
import type { Divergence } from "./pair.ts";

/** A number, an escape such as `\u007f`, a word, or any other character but white space. */
const TOKEN = /-?\d+(?:\.\d+)?(?:e[-+]?\d+)?|\\(?:u[\da-f]{4}|x[\da-f]{2}|.)|[\p{L}_]+|\S/giu;
const NUMBER = /^(-?)(\d+)(?:\.(\d+))?(?:e([-+]?\d+))?$/i;

/** The tokens of `text` that `other` has fewer of. */
function surplus(text: string, other: string): string[] {
  const counts = new Map<string, number>();
  for (const [token] of other.matchAll(TOKEN)) counts.set(token, (counts.get(token) ?? 0) + 1);

  return (text.match(TOKEN) ?? []).filter((token) => {
    const left = counts.get(token) ?? 0;
    counts.set(token, left - 1);
    return left <= 0;
  });
}

/** A number's exact value, the same for `100`, `1e2` and `100.0`. */
function exactValue(number: string): string {
  const [, sign, whole, fraction = "", exponent = "0"] = NUMBER.exec(number)!;
  const digits = (whole + fraction).replace(/^0+/, "");
  const significant = digits.replace(/0+$/, "");
  return significant ? `${sign}${significant}e${Number(exponent) - fraction.length + digits.length}` : "0";
}

function classOf(token: string | undefined): string {
  if (token === undefined) return "nothing";
  return NUMBER.test(token) ? "number" : /^\\./.test(token) ? "escape" : "text";
}

/** How two texts differ: in white space, in order, or in the first tokens that only one of them has. */
export function kindOfTextDifference(left: string, right: string): string {
  const [ours] = surplus(left, right);
  const [theirs] = surplus(right, left);
  if (ours === undefined && theirs === undefined) {
    return left.replace(/\s+/g, "") === right.replace(/\s+/g, "") ? "layout" : "order";
  }

  const classes = `${classOf(ours)}/${classOf(theirs)}`;
  if (classes !== "number/number") return classes;
  return exactValue(ours) === exactValue(theirs) ? "spelling of a number" : "value of a number";
}

/** A value in JSON as the text that it would be printed as, so that the same fault reads alike in both. */
function asText(value: unknown): string {
  if (typeof value === "string") return value.replace(/^(\S+) \(a number\)$/, "$1");
  return typeof value === "object" && value !== null ? Array.isArray(value) ? "[]" : "{}" : String(value ?? "");
}

function kindOf({ root, path, left, right }: FieldDifference, inputName: string): string {
  if (root === "exit_code" || root === "signal") return root;
  // Messages quote their input, so their wording tells nothing about the cause.
  if (root === "stderr") return `stderr ${Boolean(left)}/${Boolean(right)}`;

  // The path to a field in stdout mirrors the input. That of a reply is the protocol's, and so tells causes apart.
  const place = root === "stdout" ? "" : path.join(".").replaceAll(inputName, "").replace(/\d+/g, "");
  if (left instanceof Remark || right instanceof Remark) return `${root} ${place} ${Boolean(left)}/${Boolean(right)}`;
  return `${root} ${place} ${kindOfTextDifference(asText(left), asText(right))}`;
}

/**
 * A key that is equal for differences of one kind: same targets, step, exit codes and failed checks, and the same sort of
 * change. So an input that both targets accept never has the cause of one that they reject.
 */
export function causeOf({ names, step, difference, endings }: Divergence, pair: readonly Finished[]): string {
  const stepNumber = /^step \d+/.exec(step)?.[0];
  const failures = pair.map(({ outcome }) => outcome.problems.map(({ kind }) => kind));
  const inputName = basename(pair[0].variant.input!.file).replace(/(?<=.)\.[^.]*$/, "");
  return JSON.stringify([names, stepNumber, endings, failures, difference && kindOf(difference, inputName)]);
}
