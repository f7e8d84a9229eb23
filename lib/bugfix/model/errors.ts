import { Refusal } from "../../base/errors.ts";

/** The tests could not be run, or their result cannot be believed. */
export class TestExecutionError extends Refusal {
  override name = "TestExecutionError";
}

/** The fixer could not be run, or what it did could not be undone. */
export class BugFixError extends Refusal {
  override name = "BugFixError";
}

/** A verified fix could not be committed. It is still in the work tree. */
export class CommitError extends Refusal {
  override name = "CommitError";
}

/** The config or the repository is not fit for a run. */
export class ConfigurationError extends Refusal {
  override name = "ConfigurationError";
}

/** One of the four error classes. */
type ErrorClass = new (message: string, fix: string) => Refusal;

/** Does some work, and gives the core's plain refusals one of the four types. */
export async function refusingAs<T>(Type: ErrorClass, work: () => T | Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    throw error instanceof Refusal && error.name === "Refusal" ? new Type(error.message, error.fix) : error;
  }
}
