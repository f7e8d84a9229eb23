import type { Operation, Place } from "../points.ts";
import type { Hit } from "../swept_run.ts";

const WORDS: Readonly<Record<Operation, [noun: string, preposition: string]>> = {
  create: ["create", "of"],
  write: ["write", "to"],
  sync: ["sync", "of"],
  rename: ["rename", "to"],
  spawn: ["start", "of"],
};

/** A call in words, such as "write 2 to out.txt". The hit knows the real name of a file whose name varies. */
export function describeCall({ operation, nth, subject }: Place, hit: Hit | undefined): string {
  const [noun, preposition] = WORDS[operation];
  return `${noun} ${nth} ${preposition} ${hit?.subject ?? subject}`;
}
