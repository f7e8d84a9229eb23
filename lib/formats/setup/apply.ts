// Gives a test, in whatever format, what its set-up files say.
import { dirname, extname, relative } from "node:path";
import { isTable } from "../../base/data.ts";
import type { Project } from "../../config/types.ts";
import type { ParsedSetup } from "../../model/plan.ts";
import type { TestMeta } from "../../model/types.ts";
import type { Variant } from "../variants.ts";
import { declaredFor, declaredIn, markScene, setupsOf } from "./files.ts";

/** A set-up file, as it applies to one test. */
export interface AppliedSetup {
  /** The same for all the tests that can share what its `once` steps leave. */
  key: string;
  /** What the log and the evidence of those steps are called. */
  name: string;
  parsed: ParsedSetup;
  /** Its defaults, with those of the files above it. */
  meta: TestMeta;
  hasOnce: boolean;
  dependsOnTarget: boolean;
}

function mergeField(key: string, outer: unknown, inner: unknown): unknown {
  if (inner === undefined) return outer;
  if (Array.isArray(outer) && Array.isArray(inner)) {
    return [...new Set(key === "path" ? [...inner, ...outer] : [...outer, ...inner])];
  }
  if (!isTable(outer) || !isTable(inner)) return inner;
  return key === "fence" ? mergeFields(outer, inner) : { ...outer, ...inner };
}

/** Lists add up, tables are merged by name, and otherwise the inner value wins. */
function mergeFields<Fields extends object>(outer: Fields, inner: Fields): Fields {
  const merged = { ...outer } as Record<string, unknown>;
  for (const [key, value] of Object.entries(inner)) merged[key] = mergeField(key, merged[key], value);
  return merged as Fields;
}

/** Such as `_setup[git.remote][ts]`. Each part is there only if it is needed to tell two jobs apart. */
function onceName(file: string, targetName: string | undefined, { testsDir }: Project): string {
  const place = relative(testsDir, dirname(file)).replaceAll("/", ".");
  const language = file.endsWith(".toml") ? "" : extname(file).slice(1);
  return `_setup${[place, language, targetName].map((part) => part ? `[${part}]` : "").join("")}`;
}

/** The variant with its set-up files, and with their defaults under its own fields. */
export function withSetups(written: Variant, project: Project): Variant {
  const { file, target, instantiate } = written;
  if (written.problems) return written;
  const variant = instantiate
    ? written
    : { ...written, meta: markScene(written.meta, declaredIn(written.meta, [], declaredFor(file, project))) };

  const setups: AppliedSetup[] = [];
  for (const setup of setupsOf(file, project)) {
    const { defaults, parsed } = setup.read(target?.cmd);
    const outer = setups.at(-1);
    const dependsOnTarget = setup.usesTarget || Boolean(outer?.dependsOnTarget);
    const key = JSON.stringify([setup.file, dependsOnTarget && target?.name]);
    setups.push({
      key,
      name: onceName(setup.file, dependsOnTarget ? target?.name : undefined, project),
      parsed,
      meta: mergeFields(outer?.meta ?? {}, defaults),
      hasOnce: setup.hasOnce,
      dependsOnTarget,
    });
  }
  if (setups.length === 0) return variant;

  const defaults = setups.at(-1)!.meta;
  const applied = { ...variant, setups, meta: mergeFields(defaults, variant.meta) };
  if (!instantiate) return applied;
  return {
    ...applied,
    instantiate(...args) {
      const own = instantiate(...args);
      return { ...own, meta: mergeFields(defaults, own.meta) };
    },
  };
}
