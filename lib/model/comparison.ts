// The part of the test language that says what targets must agree on.

/** The parts of a result that can be compared. `exit_code` stands for the signal too. */
export const COMPARED_PARTS = ["exit_code", "stdout", "stderr", "replies", "files"] as const;

/** One of those parts. */
export type ComparedPart = typeof COMPARED_PARTS[number];

/** A difference that is real, and accepted for now. */
export interface KnownDifference {
  /** The target that differs from the others. */
  target: string;
  /** Without it, any case of the test may differ so, and at least one must. */
  case?: string;
  /** A part such as `stderr`, or a field as a failure names it, such as `files[out].mode`. */
  field: string;
  reason: string;
}

/** The fields of a test that hold its targets against each other. */
export interface ComparisonFields {
  /** What the targets must agree on. `true` is the exit code, stdout and replies. */
  compare?: boolean | "all" | readonly (ComparedPart | "exitCode")[];
  /** Fields left out of that comparison. */
  ignore?: readonly string[];
  /** How far apart numbers may be in it. */
  tolerance?: number;
  knownDifferences?: readonly KnownDifference[];
  /** How many seeded variations of the files of `casesFrom` to try as well. */
  mutations?: number;
}

/** TypeScript may spell the exit code in its own way. */
export function snakeCasePart(name: string): string {
  return name === "exitCode" ? "exit_code" : name;
}

/** The parts that a test's `compare` asks for. */
export function comparedParts({ compare }: ComparisonFields): readonly ComparedPart[] {
  if (!compare) return [];
  if (compare === true) return ["exit_code", "stdout", "replies"];
  return compare === "all" ? COMPARED_PARTS : compare.map((name) => snakeCasePart(name) as ComparedPart);
}

/** Whether something other than a step checks the exit codes, so that a step may accept any. */
export function comparesExitCodes(fields: ComparisonFields): boolean {
  const isIgnored = fields.ignore?.some((pattern) => snakeCasePart(pattern) === "exit_code");
  return comparedParts(fields).includes("exit_code") && !isIgnored;
}

/** The complaint about a step that accepts any exit code although nothing else looks at it. */
export const UNCHECKED_EXIT_CODE = {
  what: `"any" exit code is allowed only where the exit codes of targets are compared`,
  fix: "name the codes that may come; or add compare, and keep exit_code in it and out of ignore",
} as const;
