/** The faults that a sweep can inject. Of several that show one bug, the first in this list names the finding. */
export const FAULTS = [
  "disk",
  "spawn",
  "signal",
  "stdout",
  "full",
  "short",
  "read",
  "denied",
  "helper",
  "net",
  "kill",
  "power",
] as const;

/** A fault that a sweep can inject. */
export type Fault = typeof FAULTS[number];

/** The faults of the first release. A step that names only these must keep its verdict as the sweep learns more. */
export const BASIC_FAULTS: readonly Fault[] = ["disk", "spawn", "signal", "stdout"];

/** What a sweep can find. */
export const FINDING_KINDS = [
  "silent_failure",
  "data_loss",
  "litter",
  "crash",
  "no_message",
  "hang",
  "leak",
  "stuck",
] as const;

/** A kind of finding. */
export type FindingKind = typeof FINDING_KINDS[number];

/** What may be accepted: a kind of finding, the id of one, or `KIND:GLOB`. */
export type Acceptance = FindingKind | `${FindingKind}:${string}`;

/** How much a finding matters, worst first. */
export const SEVERITIES = ["high", "medium", "low"] as const;

/** How much a finding matters. */
export type Severity = typeof SEVERITIES[number];
