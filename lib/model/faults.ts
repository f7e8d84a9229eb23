/** The faults that a sweep can inject. */
export const FAULTS = ["disk", "spawn", "signal", "stdout"] as const;

/** A fault that a sweep can inject. */
export type Fault = typeof FAULTS[number];

/** What a sweep can find. */
export const FINDING_KINDS = ["silent_failure", "data_loss", "litter", "crash", "no_message", "hang", "leak"] as const;

/** A kind of finding. */
export type FindingKind = typeof FINDING_KINDS[number];
