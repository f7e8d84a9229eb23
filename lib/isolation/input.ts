import { Buffer } from "node:buffer";
import { dirname } from "node:path";
import { reasonOf, Refusal } from "../base/errors.ts";
import type { JobInput } from "../model/job.ts";

/** Writes the test's own copy of its input file, if it is to have one. */
export function placeInput({ path, copyOf, base64 }: JobInput): void {
  if (copyOf === undefined && base64 === undefined) return;

  try {
    Deno.mkdirSync(dirname(path), { recursive: true });
    if (copyOf === undefined) Deno.writeFileSync(path, Buffer.from(base64!, "base64"));
    else Deno.copyFileSync(copyOf, path);
    // Always the same mode, so that a varied input differs from its file in content alone.
    Deno.chmodSync(path, 0o644);
  } catch (error) {
    throw new Refusal(`cannot copy the input ${copyOf ?? path}: ${reasonOf(error)}`, "check that file and the disk");
  }
}
