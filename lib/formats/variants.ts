import { basename, dirname, extname, relative } from "node:path";
import { Refusal } from "../base/errors.ts";
import { displayPath, isWithin } from "../base/files.ts";
import type { Problem } from "../base/problem.ts";
import { nearest, suggest } from "../base/suggest.ts";
import type { Project } from "../config/types.ts";
import type { TestJob } from "../model/job.ts";
import type { ParsedPlan } from "../model/plan.ts";
import type { Rewrite } from "../model/transcript.ts";
import type { TestMeta } from "../model/types.ts";
import { type CaseInput, corpusOf } from "./corpus.ts";
import type { AppliedSetup } from "./setup/apply.ts";

/** One test as it is selected, run and reported: a file, with one of its targets and one of its cases. */
export interface Variant extends Pick<TestJob, "name" | "file" | "meta" | "caseName" | "target"> {
  /** The file's stem, which all its variants share. */
  stem: string;
  /** For a case of `cases_from`. */
  input?: CaseInput;
  /** For a TOML test: its plan and fields, with placeholders filled in for one scratch folder. */
  instantiate?(scratch: string, input?: string): { meta: TestMeta; plan: ParsedPlan };
  /** For a transcript: writes what it printed into its file. Tells whether that changed, or throws a Refusal. */
  update?(rewrites: readonly Rewrite[]): boolean;
  /** The set-up files that apply to it, outermost first. */
  setups?: readonly AppliedSetup[];
  /** What fails it before it runs. */
  problems?: Problem[];
}

/** Tests under these folders run once for each target. */
const TARGET_FOLDERS = ["parity", "implementation"];

const NO_TARGETS: Problem = {
  kind: "error",
  summary: "this test runs once for each target, but the suite has no targets",
  fix: `add a table such as [targets.NAME] with cmd = ["./program"] to the config`,
};

/** The name of the test in a file. */
export function stemOf(file: string): string {
  return basename(file, extname(file));
}

/** The subfolders that a test lies in, each of which is a tag. */
export function folderTags(file: string, { testsDir }: Project): string[] {
  const folder = dirname(file);
  return folder === testsDir || !isWithin(folder, testsDir) ? [] : relative(testsDir, folder).split("/");
}

/** The names of the targets that a test runs on; undefined if it is no such test. */
function targetNames(file: string, meta: TestMeta, project: Project): readonly string[] | undefined {
  const known = Object.keys(project.config.targets);
  const wanted = meta.targets ??
    (folderTags(file, project).some((tag) => TARGET_FOLDERS.includes(tag)) ? "all" : undefined);
  const refuse = (what: string, fix: string): never => {
    throw new Refusal(`${displayPath(file, project.repoRoot)}: ${what}`, fix);
  };
  if (wanted === undefined && (meta.compare || meta.requires)) {
    refuse(`has ${meta.compare ? "compare" : "requires"}, but runs on no targets`, `add targets = "all"`);
  }
  if (!meta.compare && (meta.ignore || meta.tolerance !== undefined)) {
    refuse("has ignore or tolerance, but compares nothing", "add compare = true");
  }
  if (!meta.compare && (meta.knownDifferences || meta.mutations !== undefined)) {
    refuse(
      `has ${meta.knownDifferences ? "known differences" : "mutations"}, but compares nothing`,
      "add compare = true",
    );
  }
  if (wanted === undefined || wanted === "all" || known.length === 0) return wanted && known;
  const unknown = wanted.find((name) => !known.includes(name));
  if (unknown !== undefined) refuse(`targets: the config has no target "${unknown}"`, suggest(unknown, known));
  if (meta.compare && new Set(wanted).size === 1) refuse("has compare, but names only one target", "name another");
  return known.filter((name) => wanted.includes(name));
}

/** The cases of a test, by name and input. A test without any is one case with no name. */
function casesOf(
  file: string,
  { cases, casesFrom }: TestMeta,
  project: Project,
): Pick<Variant, "caseName" | "input">[] {
  if (casesFrom === undefined) return cases ? Object.keys(cases).map((caseName) => ({ caseName })) : [{}];

  const refuse = (what: string, fix: string): never => {
    throw new Refusal(`${displayPath(file, project.repoRoot)}: cases_from: ${what}`, fix);
  };
  if (cases) refuse("cannot be used together with cases", "keep one, and move the other to a test of its own");
  return [...corpusOf(casesFrom, file, refuse)].map(([caseName, path]) => ({ caseName, input: { file: path } }));
}

/** The variants of a test file: for each of its targets, each of its cases. */
export function variantsOf(file: string, declared: TestMeta, project: Project): Variant[] {
  const stem = stemOf(file);
  const { cases: _, ...rest } = declared;
  const meta = { ...rest, tags: [...folderTags(file, project), ...declared.tags ?? []] };
  const targets = targetNames(file, meta, project);
  if (targets?.length === 0) return [{ name: stem, stem, file, meta, problems: [NO_TARGETS] }];
  const cases = casesOf(file, declared, project);
  return (targets ?? [undefined]).flatMap((targetName) =>
    cases.map(({ caseName, input }) => ({
      name: stem + [targetName, caseName].map((part) => part === undefined ? "" : `[${part}]`).join(""),
      stem,
      file,
      meta,
      caseName,
      input,
      target: targetName === undefined ? undefined : { name: targetName, ...project.config.targets[targetName] },
    }))
  );
}

/** Why a target is skipped. A capability that no target has may well be misspelt. */
export function lackReason(target: string, capability: string, { targets }: Project["config"]): string {
  const known = Object.values(targets).flatMap(({ capabilities }) => capabilities);
  const meant = known.includes(capability) ? undefined : nearest(capability, known);
  const hint = meant === undefined ? "" : `, as do all targets; did you mean "${meant}"?`;
  return `${target} lacks the capability ${capability}${hint}`;
}
