import { count } from "../../base/text.ts";
import type { Finding } from "./judging/findings.ts";

const ADVICE: Readonly<Record<Finding["kind"], string>> = {
  silent_failure: "check that call's result, and exit with an error when it fails",
  data_loss: "write a new file, and rename it over the old one only when it is whole",
  litter: "remove unfinished files on every way out, signals included",
  crash: "catch that error, and print its cause in place of a crash",
  no_message: "print what failed before exiting",
  hang: "stop waiting or retrying once that call has failed",
  leak: "end child processes on every way out",
  after_fault: "make the tool keep this invariant when it fails, too",
  prohibited: "its failure path starts a prohibited command; give the test a stub for it",
  error: "make the rest of the test do the same on every run",
};

/** How such a finding is usually mended. */
export function adviceFor({ kind }: Finding): string {
  return ADVICE[kind];
}

/** A finding in one sentence, with how many more there are like it. */
export function headlineOf({ message, alike }: Finding): string {
  return alike.length > 0 ? `${message} (likewise at ${count(alike.length, "more point")})` : message;
}
