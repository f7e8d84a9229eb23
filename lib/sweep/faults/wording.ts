import type { CallPlace, CallPoint, Operation } from "../points.ts";
import type { Hit } from "../swept_run.ts";

const WORDS: Readonly<Record<Operation, [noun: string, preposition: string]>> = {
  create: ["create", "of"],
  write: ["write", "to"],
  sync: ["sync", "of"],
  rename: ["rename", "to"],
  open: ["open", "of"],
  read: ["read", "of"],
  delete: ["delete", "of"],
  truncate: ["truncation", "of"],
  chmod: ["chmod", "of"],
  spawn: ["start", "of"],
  connect: ["connection", "to"],
};

/** A call in words, such as "write 2 to out.txt". The hit knows the real name of a file whose name varies. */
export function describeCall({ operation, nth, subject, example }: CallPlace, hit?: Hit): string {
  const [noun, preposition] = WORDS[operation];
  return `${noun} ${nth} ${preposition} ${hit?.subject ?? example ?? subject}`;
}

/** Begins the message for a call that got an error. */
export function describeFailedCall({ place }: CallPoint, hit: Hit | undefined): string {
  return `when ${describeCall(place, hit)} failed with ${hit?.injected ?? "an error"}`;
}
