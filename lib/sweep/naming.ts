import { basename } from "node:path";
import type { Ending } from "./swept_run.ts";

/** Whether a command's output holds the name of a file as a word of its own, as a message about that file does. */
export function namesFile({ stdout, stderr }: Pick<Ending, "stdout" | "stderr">, path: string): boolean {
  const name = RegExp.escape(basename(path));
  return new RegExp(String.raw`(?<![\w.-])${name}(?![\w/-]|\.\w)`).test(`${stdout}\n${stderr}`);
}
