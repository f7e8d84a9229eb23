import { basename, extname } from "node:path";
import { pathToFileURL } from "node:url";
import { isTable } from "../../base/data.ts";
import { isImportOutOfReach } from "../../base/deno_internals.ts";
import { messageOf, Refusal } from "../../base/errors.ts";
import { displayPath } from "../../base/files.ts";
import { nearest } from "../../base/suggest.ts";
import { quote, stripEscapes } from "../../base/text.ts";
import { word } from "../../input/schema.ts";
import { validate } from "../../input/validate.ts";
import type { ParsedPlan } from "../../model/plan.ts";
import { planSchema, testExportSchema } from "../../model/schema.ts";
import { parseSteps } from "../../model/syntax/steps.ts";
import type { Test } from "../../model/types.ts";

const TEST_EXPORT = testExportSchema();
const PLAN = planSchema();
let planAfterSetup: typeof PLAN | undefined;
const CLEANUP_PATHS = word.array();
/** In TOML these stand beside a test's other fields, so they are easily put in `TEST`. */
const PLAN_KEYS = ["steps", "cleanupPaths", "agentProbes"];

/** What a test file exports. */
interface TestModule {
  test: Test;
  /** The names of other exports that look like tests. They never run. */
  unused: string[];
}

const loaded = new Map<string, TestModule>();

/** The exports of files that were imported together, until `loadTest` has checked them. */
const imported = new Map<string, Record<string, unknown>>();

/** Imports files through one module, which is quicker. If any fails, `loadTest` imports each and tells which. */
export async function importTogether(files: readonly string[]): Promise<void> {
  if (files.length < 2) return;
  const lines = files.map((file, index) =>
    `export * as file${index} from ${JSON.stringify(pathToFileURL(file).href)};`
  );
  const all = await import(`data:text/javascript,${encodeURIComponent(lines.join("\n"))}`).catch(() => undefined);
  if (all) files.forEach((file, index) => imported.set(file, all[`file${index}`]));
}

/** The exports of a file. `label` is its name in messages. */
export async function importFile(file: string, label: string): Promise<Record<string, unknown>> {
  const url = pathToFileURL(file).href;
  try {
    return await import(url);
  } catch (error) {
    const line = (error instanceof Error ? error.stack : "")?.split(url)[1]?.match(/^:\d+/)?.[0] ?? "";
    // Deno's own hint is to add to a deno.json, which lanes do not read.
    const reason = stripEscapes(messageOf(error)).replace(/\n\s*hint: .*`deno add.*/, "").trim();
    throw new Refusal(
      `${label}${line}: cannot be loaded: ${reason}`,
      isImportOutOfReach(error)
        ? "import it by a relative path, or see docs/install.md: URLs, jsr: and your own import map do not reach tests"
        : "mend the file, or what it imports; code at its top level runs whenever tests are listed",
    );
  }
}

/** A test that shares its `run` with `TEST` is taken for what that was made of. */
function unusedTests(exports: Record<string, unknown>, { run }: Test): string[] {
  const isOtherTest = (value: unknown): boolean =>
    isTable(value) && typeof value.name === "string" && typeof value.run === "function" && value.run !== run;
  return Object.keys(exports).filter((name) => name !== "TEST" && [exports[name]].flat().some(isOtherTest));
}

/** Imports a test file and checks its `TEST`. */
export async function loadTest(file: string, repoRoot: string): Promise<TestModule> {
  const known = loaded.get(file);
  if (known) return known;
  const label = displayPath(file, repoRoot);
  const stem = basename(file, extname(file));
  const exports = imported.get(file) ?? await importFile(file, label);
  imported.delete(file);
  if (exports.TEST === undefined) {
    const near = "default" in exports ? "default" : nearest("TEST", Object.keys(exports));
    throw new Refusal(
      `${label}: exports no TEST${near ? ` (only "${near}")` : ""}`,
      `add export const TEST = { name: "${stem}", run(ctx) { … } }; a helper's name must not start with test_`,
    );
  }
  const misplaced = PLAN_KEYS.find((key) => isTable(exports.TEST) && key in exports.TEST);
  if (misplaced) {
    throw new Refusal(
      `${label}: TEST: unknown key "${misplaced}"`,
      `it belongs in the plan that run returns: run(ctx) { return { ${
        [...new Set(["steps", misplaced])].map((key) => `${key}: […]`).join(", ")
      } }; }`,
    );
  }
  const test = validate(TEST_EXPORT, exports.TEST, { label: `${label}: TEST` });
  if (test.name !== stem) {
    throw new Refusal(`${label}: TEST.name is "${test.name}", which is not the file's stem`, `set name: "${stem}"`);
  }
  const module = { test, unused: unusedTests(exports, test) };
  loaded.set(file, module);
  return module;
}

/** The cleanup paths in what `run` returned, if they are valid: it may have made them, whatever else is wrong. */
export function cleanupPathsIn(returned: unknown): string[] {
  return isTable(returned) && CLEANUP_PATHS.safeParse(returned.cleanupPaths).data || [];
}

/** Checks what a test's `run` returned. */
export function planFrom(returned: unknown, file: string, followsSetup: boolean): ParsedPlan {
  if (!Array.isArray(returned) && !isTable(returned)) {
    throw new Refusal(`run() returned ${quote(returned)}, not a plan`, "return { steps: [...] }, or [] for no steps");
  }
  const schema = followsSetup ? planAfterSetup ??= planSchema(true) : PLAN;
  const plan = validate(schema, Array.isArray(returned) ? { steps: returned } : returned, { label: "the plan" });
  return { ...plan, steps: parseSteps(plan.steps, { file }) };
}
