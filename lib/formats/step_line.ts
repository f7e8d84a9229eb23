import { attempt } from "../base/files.ts";
import { readTomlFile } from "../input/toml_file.ts";
import { lineOf } from "../input/toml_lines.ts";
import type { StepSource } from "../model/plan.ts";

/** The line on which a step is written. Undefined for test code, and for a file that has changed since it was read. */
export function lineOfStep({ file, line, keys }: StepSource): number | undefined {
  return line ?? (keys && attempt(() => lineOf(readTomlFile(file, file).text, keys)));
}
