// All that follows from the table of step syntaxes.
import { isTable } from "../../base/data.ts";
import type * as z from "../../deps/zod.ts";
import { type Dialect, tableByKey, TYPESCRIPT } from "../../input/schema.ts";
import { shellArgv } from "../late_values.ts";
import type { ParsedStep, StepSource } from "../plan.ts";
import type { Expectations, Step, StepKind } from "../step_types.ts";
import { shellSyntax } from "./command.ts";
import type { SyntaxContext } from "./fields.ts";
import { endedBy } from "./sequence.ts";
import { STEP_SYNTAX } from "./table.ts";

const KINDS = Object.keys(STEP_SYNTAX) as StepKind[];
const SYNTAXES = [...Object.values(STEP_SYNTAX), shellSyntax];

/** The schema of one step of any kind. */
export function stepSchema(dialect: Dialect, isAfterFault = false): z.ZodType<Step, unknown> {
  const context: SyntaxContext = { dialect, isAfterFault, stepAfterFault: () => stepSchema(dialect, true) };
  const usable = SYNTAXES.filter((syntax) => dialect === TYPESCRIPT || !syntax.isTypeScriptOnly)
    .filter((syntax) => isAfterFault || !syntax.isOnlyAfterFault);
  const schemas = usable.map((syntax) => [syntax.key, () => syntax.schema(context)]);
  return tableByKey<Step>(dialect, "step", Object.fromEntries(schemas));
}

/** Gives steps that have passed their schema their kind and their source. `source` is that of the whole list. */
export function parseSteps(steps: readonly Step[], source: StepSource): ParsedStep[] {
  return steps.map((written, index) => {
    const step = "shell" in written ? { ...written, argv: shellArgv(written.shell) } : written;
    const kind = KINDS.find((candidate) => STEP_SYNTAX[candidate].key in step)!;
    const own = source.keys ? { file: source.file, keys: [...source.keys, String(index)] } : source;
    const parsed = { ...step, kind, source: own } as ParsedStep;
    if ("afterFault" in step && step.afterFault) {
      parsed.afterFault = parseSteps(step.afterFault, { ...own, keys: own.keys && [...own.keys, "after_fault"] });
    }

    if (parsed.kind === "command" && parsed.background !== undefined) {
      const ending = steps.slice(index).find((later) => endedBy(later) === parsed.background);
      const { output, changes } = (ending ?? {}) as Expectations;
      parsed.checkedLater = { output: output !== undefined, changes: changes !== undefined };
    }
    return parsed;
  });
}

/** The keys that have a role, in any kind of step. */
export function stepKeys(role: "placeKeys" | "typedKeys" | "jsonKeys"): string[] {
  return SYNTAXES.flatMap((syntax): readonly string[] => syntax[role] ?? []);
}

/** Whether unchecked data is surely meant as a step. */
export function resemblesStep(data: unknown): boolean {
  return isTable(data) && SYNTAXES.some((syntax) => syntax.resembles?.(data));
}
