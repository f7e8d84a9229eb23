import { Refusal } from "./errors.ts";

/** How Deno and the system word each shortage, what it is in plain words, and the remedy. */
const SHORTAGES: readonly [mark: RegExp, what: string, fix: string][] = [
  [
    /No space left on device|quota exceeded/i,
    "a disk is full",
    "free some room in TMPDIR and in the repo, or point TMPDIR at another disk",
  ],
  [/Too many open files/i, "too few files may be open", "raise `ulimit -n`, or run fewer tests at once with --jobs"],
  [
    /Resource temporarily unavailable|(?:failed|unable) to (?:spawn|create) (?:\w+ )?thread|can't spawn worker thread/i,
    "no more processes or threads may start",
    "raise `ulimit -u` or the container's limit on pids, or run fewer tests at once with --jobs",
  ],
  [/Cannot allocate memory|out of memory/i, "memory has run out", "raise `ulimit -v`, or use fewer --jobs"],
];

/** The refusal for an error message that shows the machine to be short of something. */
export function shortageIn(message: string): Refusal | undefined {
  const found = SHORTAGES.find(([mark]) => mark.test(message));
  return found && new Refusal(`the machine has run short: ${found[1]}`, found[2]);
}
