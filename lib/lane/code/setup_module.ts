import { displayPath } from "../../base/files.ts";
import { TYPESCRIPT } from "../../input/schema.ts";
import { validate } from "../../input/validate.ts";
import type { Declaration } from "../../model/job.ts";
import { capturesIn, markCaptures, packPatterns } from "../../model/late_values.ts";
import type { ParsedStep } from "../../model/plan.ts";
import { type Setup, SETUP_LISTS, type SetupList } from "../../model/scene_types.ts";
import { setupSchema, setupStepsSchema } from "../../model/schema.ts";
import { parseSteps } from "../../model/syntax/steps.ts";
import { importFile } from "./test_module.ts";

let schemas: { setup: ReturnType<typeof setupSchema>; steps: ReturnType<typeof setupStepsSchema> } | undefined;

function schemasOfSetup(): NonNullable<typeof schemas> {
  return schemas ??= { setup: setupSchema(TYPESCRIPT), steps: setupStepsSchema(TYPESCRIPT) };
}

const loaded = new Map<string, Setup | undefined>();

/** The `SETUP` of a file, unchecked. A file without one is a helper that only happens to have the name. */
export async function importSetup(file: string, repoRoot: string): Promise<Setup | undefined> {
  if (!loaded.has(file)) loaded.set(file, (await importFile(file, displayPath(file, repoRoot))).SETUP as Setup);
  return loaded.get(file);
}

/** Checks a set-up file, and returns what the coordinator must know of it. */
export async function declareSetup(file: string, repoRoot: string): Promise<Declaration> {
  const written = await importSetup(file, repoRoot);
  if (written === undefined) return { meta: {} };

  const captures = capturesIn([written?.once, written?.before]);
  const source = { label: `${displayPath(file, repoRoot)}: SETUP` };
  const setup = validate(schemasOfSetup().setup, markCaptures(written, captures), source);
  const fields = Object.entries(setup).filter(([key]) => !SETUP_LISTS.includes(key as SetupList));
  return { meta: packPatterns(Object.fromEntries(fields)), setup: { captures, hasOnce: setup.once !== undefined } };
}

/** Checks one list of steps from a set-up file. */
export function setupStepsFrom(steps: unknown, file: string, list: SetupList): ParsedStep[] {
  return parseSteps(validate(schemasOfSetup().steps, steps, { label: `the steps of ${list}` }), { file });
}
