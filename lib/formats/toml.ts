import { dirname } from "node:path";
import { isTable } from "../base/data.ts";
import { displayPath } from "../base/files.ts";
import { suggest } from "../base/suggest.ts";
import type { Project } from "../config/types.ts";
import { readTomlFile, type TomlFile } from "../input/toml_file.ts";
import { refusalAt, type Source, validate } from "../input/validate.ts";
import { comparesExitCodes, UNCHECKED_EXIT_CODE } from "../model/comparison.ts";
import { runnerCommand } from "../model/job.ts";
import { BUILT_IN_PLACEHOLDERS, capturesIn } from "../model/late_values.ts";
import type { ParsedPlan, ParsedStep } from "../model/plan.ts";
import { type TomlTest, tomlTestKeys, tomlTestSchema } from "../model/schema.ts";
import { parseSteps } from "../model/syntax/steps.ts";
import type { TestMeta } from "../model/types.ts";
import type { Format } from "./format.ts";
import { expandPlaceholders, placeholdersIn } from "./placeholders.ts";
import { declaredFor, declaredIn, lateMarks, setupsOf } from "./setup/files.ts";
import { folderTags, stemOf, type Variant, variantsOf } from "./variants.ts";

/** These decide which variants there are, so they are read before any placeholder has a value. */
export const VARIANT_KEYS: readonly string[] = [
  "name",
  "cases",
  "cases_from",
  "targets",
  "requires",
  "compare",
  "ignore",
  "tolerance",
  "known_differences",
  "mutations",
];

/** The steps of a test whose fields are TOML, but whose steps are written in another way. */
export interface ForeignSteps {
  /** The names of the placeholders in them. */
  placeholders: readonly string[];
  /** Makes them for the values of the placeholders. */
  make(values: Readonly<Record<string, unknown>>): ParsedStep[];
}

/** A test and a step both have these. */
const SHARED_KEYS = ["name", "timeout_seconds", "env"];

/** Keys of a test that are also common names of variables. Suites had those before tests had the keys. */
const LATER_KEYS = ["env", "path", "servers"];

const LOOKS_LIKE_A_CHECK = /^(?:stdout|stderr|expect.*|(?:not_)?contains|equals|matches|reply)$/;

let testKeys: string[] | undefined;
/** By whether a set-up file comes before the test. */
const schemas = new Map<boolean, ReturnType<typeof tomlTestSchema>>();

function check(data: unknown, source: Source, file: string, project: Project): TomlTest {
  const followsSetup = setupsOf(file, project).length > 0;
  if (!schemas.has(followsSetup)) schemas.set(followsSetup, tomlTestSchema(followsSetup));
  const test = validate(schemas.get(followsSetup)!, data, source);

  const { stubs, servers } = declaredIn(test, [], declaredFor(file, project));
  for (const [index, step] of test.steps.entries()) {
    if ("expectRc" in step && step.expectRc === "any" && !comparesExitCodes(test)) {
      throw refusalAt(source, ["steps", String(index), "expect_rc"], UNCHECKED_EXIT_CODE.what, UNCHECKED_EXIT_CODE.fix);
    }
    if ("requested" in step && !servers.includes(step.requested)) {
      const { requested } = step;
      const fix = servers.length > 0
        ? suggest(requested, servers)
        : `add servers.${requested} = {} above the first step`;
      throw refusalAt(source, ["steps", String(index), "requested"], `there is no server named "${requested}"`, fix);
    }
    if (!("called" in step) || stubs.includes(step.called)) continue;
    const fix = stubs.length > 0 ? suggest(step.called, stubs) : `add stubs.${step.called} = {} above the first step`;
    throw refusalAt(source, ["steps", String(index), "called"], `there is no stub named "${step.called}"`, fix);
  }
  return test;
}

/** In TOML a key belongs to the header above it. In a case, a misplaced `makes_commit` would go unnoticed. */
function checkPlacement({ steps, cases }: Record<string, unknown>, used: Set<string>, source: Source): void {
  const refuseStrays = (table: unknown, path: string[], belongs: (key: string) => boolean): void => {
    const keys = isTable(table) ? Object.keys(table) : [];
    const stray = keys.find((key) => (testKeys ??= tomlTestKeys()).includes(key) && !belongs(key));
    if (stray === undefined) return;
    throw refusalAt(source, path, `"${stray}" is a key of the whole test`, "move it above the first [header]", stray);
  };
  for (const [index, step] of Array.isArray(steps) ? steps.entries() : []) {
    refuseStrays(step, ["steps", String(index)], (key) => SHARED_KEYS.includes(key));
  }
  for (const [name, vars] of isTable(cases) ? Object.entries(cases) : []) {
    refuseStrays(vars, ["cases", name], (key) => used.has(key) || LATER_KEYS.includes(key));
  }
}

function split(test: TomlTest, file: string): { meta: TestMeta; plan: ParsedPlan } {
  const { name: _, steps, cleanupPaths, agentProbes, ...meta } = test;
  return { meta, plan: { steps: parseSteps(steps, { file, keys: ["steps"] }), cleanupPaths, agentProbes } };
}

function checkHead({ name, cases }: TomlTest, file: string, source: Source): void {
  const stem = stemOf(file);
  if (name !== undefined && name !== stem) {
    throw refusalAt(source, ["name"], `"${name}" is not the file's stem`, `remove it, or write name = "${stem}"`);
  }
  for (const [caseName, vars] of Object.entries(cases ?? {})) {
    const taken = BUILT_IN_PLACEHOLDERS.find((builtIn) => builtIn in vars);
    if (taken) {
      throw refusalAt(source, ["cases", caseName, taken], "is the name of a built-in placeholder", "rename it");
    }
  }
}

/** A case such as `{ stderr = "denied" }` looks like a check, but is none until a step uses it. */
function checkVariablesAreUsed({ cases }: TomlTest, used: Set<string>, source: Source): void {
  for (const [caseName, vars] of Object.entries(cases ?? {})) {
    const idle = Object.keys(vars).find((name) => !used.has(name) && LOOKS_LIKE_A_CHECK.test(name));
    if (idle === undefined) continue;
    const fix = `write "{{${idle}}}" in a step, or remove it`;
    throw refusalAt(source, ["cases", caseName, idle], "is never used, so it has no effect", fix);
  }
}

/** Without the target, every variant runs the same commands, and they agree whatever the targets do. */
function checkTargetIsUsed(
  { steps, cases }: Record<string, unknown>,
  variant: Variant,
  source: Source,
  foreign?: ForeignSteps,
): void {
  if (placeholdersIn([steps, cases]).includes("target") || foreign?.placeholders.includes("target")) return;
  if (variant.instantiate?.("/scratch").plan.steps.some((step) => step.kind === "request")) return;
  const fix = foreign
    ? "run {{target}} under every heading"
    : `start it with argv = ["{{target}}", ...], or send it a request`;
  throw refusalAt(source, ["compare"], "no step uses the target, so the targets would always agree", fix);
}

function instantiator(
  { file, target, caseName, input }: Variant,
  data: Record<string, unknown>,
  source: Source,
  project: Project,
  foreign?: ForeignSteps,
): NonNullable<Variant["instantiate"]> {
  const { cases, ...body } = data;
  const vars = caseName !== undefined && isTable(cases) ? cases[caseName] : {};
  const labelled = caseName === undefined ? source : { ...source, variant: `case ${caseName}` };
  const late = lateMarks(declaredIn(body, capturesIn([body.steps]), declaredFor(file, project)));
  return (scratch, inputPath = input?.file) => {
    const builtIn = {
      scratch,
      repo_root: project.repoRoot,
      test_dir: dirname(file),
      issue_id: project.config.suite.issueId,
      runner: runnerCommand(project),
      target: target?.cmd,
      input: inputPath,
      ...late,
    };
    const values = { ...builtIn, ...expandPlaceholders(vars as object, builtIn, source, ["cases", caseName ?? ""]) };
    // Without a corpus, `input` is a case's own variable, which may be a pattern.
    const filled = expandPlaceholders(body, values, labelled, [], input ? ["input"] : []);
    const { meta, plan } = split(check(filled, labelled, file, project), file);
    if (foreign) plan.steps = foreign.make(values);
    return { meta: { ...meta, tags: [...folderTags(file, project), ...meta.tags ?? []] }, plan };
  };
}

/** The variants of a TOML test. Every variant is checked now, so that no error waits for its turn to run. */
export function tomlVariants(
  { data, text }: TomlFile,
  file: string,
  project: Project,
  foreign?: ForeignSteps,
): Variant[] {
  const label = displayPath(file, project.repoRoot);
  const source = { label, toml: text };
  const hasPlaceholders = text.includes("{{") || foreign !== undefined;
  const used = new Set(hasPlaceholders ? placeholdersIn({ ...data, cases: undefined }) : []);
  for (const name of foreign?.placeholders ?? []) used.add(name);
  checkPlacement(data, used, source);
  const head = Object.fromEntries(Object.entries(data).filter(([key]) => VARIANT_KEYS.includes(key)));
  const test = check(hasPlaceholders ? { ...head, steps: [] } : data, source, file, project);
  checkHead(test, file, source);
  const { meta, plan } = split(test, file);
  const variants = variantsOf(file, meta, project).map((variant): Variant => {
    if (variant.problems) return variant;
    if (!hasPlaceholders) return { ...variant, instantiate: () => ({ meta: variant.meta, plan }) };
    const instantiate = instantiator(variant, data, source, project, foreign);
    return { ...variant, instantiate, meta: instantiate("/scratch").meta };
  });
  // Last, so that a misspelt placeholder is reported as that.
  checkVariablesAreUsed(test, used, source);
  if (meta.casesFrom !== undefined && !used.has("input")) {
    const fix = `pass it on, as in argv = ["tool", "{{input}}"]`;
    throw refusalAt(source, ["cases_from"], "no step uses {{input}}, so all the cases would do the same", fix);
  }
  if (meta.compare && variants[0].target) checkTargetIsUsed(data, variants[0], source, foreign);
  return variants;
}

/** Tests in TOML. */
export const tomlFormat: Format = {
  extensions: [".toml"],
  open: (_files, { project }) => (file) =>
    tomlVariants(readTomlFile(file, displayPath(file, project.repoRoot)), file, project),
};
