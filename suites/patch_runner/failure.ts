/** The runner's exit codes, other than 0. */
export const EXIT = { rejected: 1, usage: 2, notReady: 3, system: 4, interrupted: 130 } as const;

/** A reason to stop, with what the user can do about it. */
export class Failure extends Error {
  constructor(readonly kind: keyof typeof EXIT, message: string, readonly fix: string) {
    super(message);
  }
}

/** Whatever was not foreseen is trouble with the machine, such as a full disk. */
export function asFailure(error: unknown): Failure {
  if (error instanceof Failure) return error;
  const message = error instanceof Error ? error.message : String(error);
  return new Failure("system", message, "remove the cause, and run the same command again");
}
