import { resolve } from "node:path";
import { Refusal } from "../base/errors.ts";
import { attempt, displayPath, isWithin } from "../base/files.ts";
import { nameMatcher } from "../base/glob.ts";
import { nearest, suggest } from "../base/suggest.ts";
import { count, shellWord } from "../base/text.ts";
import type { Project } from "../config/types.ts";
import type { Variant } from "../formats/variants.ts";
import type { Expression } from "./expression.ts";
import { readLastFailed } from "./last_failed.ts";
import { shuffled } from "./shuffle.ts";

/** Ways to run fewer tests. None of them drops the guard test. */
export interface Narrowing {
  /** Files or folders, as typed in `cwd`. */
  paths: readonly string[];
  cwd: string;
  keywords?: Expression;
  tags?: Expression;
  targets: readonly string[];
  lastFailed?: boolean;
  /** Leaves out the commit tests. */
  noCommitTests?: boolean;
  shard?: { index: number; total: number };
  shuffleSeed?: number;
}

/** Variants that run as one: a single test, or all the targets of one that compares them. */
export type Unit = readonly Variant[];

/** What to run, in order. */
export interface Selection {
  guards: Unit[];
  units: Unit[];
}

function filterFor(pattern: string): (variant: Variant) => boolean {
  const matches = nameMatcher(pattern);
  // `test_x` selects `test_x[a][b]`, and so does `test_x[a]`.
  return ({ name, stem, target }) =>
    matches(name) || matches(stem) || (target !== undefined && matches(`${stem}[${target.name}]`));
}

function applyFilters(
  all: readonly Variant[],
  { include, exclude }: Project["config"]["filters"],
  note: (text: string) => void,
): Variant[] {
  const isIdle = (pattern: string): boolean => !all.some(filterFor(pattern));
  const hintFor = (pattern: string): string => {
    const near = nearest(pattern, all.map(({ name }) => name));
    return near ? `did you mean "${near}"?` : "--list-tests shows the names; * and ? are wildcards";
  };
  const unmatched = include.find(isIdle);
  if (unmatched !== undefined) throw new Refusal(`include "${unmatched}" matches no test`, hintFor(unmatched));
  for (const pattern of exclude.filter(isIdle)) note(`exclude "${pattern}" matches no test; ${hintFor(pattern)}`);
  const included = include.map(filterFor);
  const excluded = exclude.map(filterFor);
  return all.filter((test) =>
    (include.length === 0 || included.some((f) => f(test))) && !excluded.some((f) => f(test))
  );
}

/** The guard test's name, once it is known to be present if it must be. */
function findGuard(all: readonly Variant[], filtered: readonly Variant[], { config }: Project): string | undefined {
  const declared = [...new Set(all.filter(({ meta }) => meta.isGuard).map(({ stem }) => stem))];
  if (config.guard.guardTestName === undefined && declared.length > 1) {
    throw new Refusal(
      `${declared.join(" and ")} each declare that they are the guard test`,
      "keep that on one of them",
    );
  }
  const name: string | undefined = config.guard.guardTestName ?? declared[0];
  if (!(config.guard.requireGuardTest ?? name !== undefined) || filtered.some(({ stem }) => stem === name)) return name;
  const fix = name === undefined
    ? "declare isGuard (is_guard in TOML) on one test, or set guard.guard_test_name"
    : all.some(({ stem }) => stem === name)
    ? `the filters left it out; add --include ${name}, or narrow with a path or -k, which always keep it`
    : "create that test, correct guard.guard_test_name, or set guard.require_guard_test = false";
  throw new Refusal(`guard test not found: ${name ?? "(none is named)"}`, fix);
}

/** A typed path may be relative to the current folder, the tests folder or the repo root. */
function resolveTestPath(path: string, all: readonly Variant[], cwd: string, project: Project): string {
  const candidates = [cwd, project.testsDir, project.repoRoot].map((base) => resolve(base, path));
  const found = candidates.flatMap((candidate) => [candidate, attempt(() => Deno.realPathSync(candidate)) ?? candidate])
    .find((candidate) => all.some(({ file }) => isWithin(file, candidate)));
  if (found) return found;
  const fix = all.some(({ name, stem }) => path === name || path === stem)
    ? `to select a test by its name, use -k ${shellWord(path)}`
    : `name a test file or a folder under ${displayPath(project.testsDir, cwd)}; for another suite add --config`;
  throw new Refusal(`no tests at ${path}`, fix);
}

function narrowingFilters(
  all: readonly Variant[],
  project: Project,
  narrowing: Narrowing,
): ((test: Variant) => boolean)[] {
  const { keywords, tags, targets } = narrowing;
  const known = Object.keys(project.config.targets);
  const unknown = targets.find((name) => !known.includes(name));
  if (unknown !== undefined) {
    throw new Refusal(
      `--target ${unknown}: no such target`,
      known.length > 0 ? suggest(unknown, known) : "add a [targets.NAME] table",
    );
  }
  const paths = narrowing.paths.map((path) => resolveTestPath(path, all, narrowing.cwd, project));
  return [
    ({ file }) => paths.length === 0 || paths.some((path) => isWithin(file, path)),
    ({ name }) => keywords?.holds((word) => name.toLowerCase().includes(word.toLowerCase())) ?? true,
    ({ meta }) => tags?.holds((tag) => meta.tags?.includes(tag) ?? false) ?? true,
    ({ target }) => targets.length === 0 || target === undefined || targets.includes(target.name),
    ({ meta }) => !(narrowing.noCommitTests && meta.makesCommit),
  ];
}

function unitsOf(variants: readonly Variant[]): Unit[] {
  return [...Map.groupBy(variants, (test) => test.meta.compare ? `${test.stem}/${test.caseName}` : test.name).values()];
}

function onlyLastFailed(
  matching: readonly Variant[],
  all: readonly Variant[],
  project: Project,
  note: (text: string) => void,
): (unit: Unit) => boolean {
  const failed = readLastFailed(project);
  const hasFailure = (tests: readonly Variant[]): boolean => tests.some(({ name }) => failed.has(name));
  if (hasFailure(matching)) return hasFailure;
  if (hasFailure(all)) {
    throw new Refusal("no tests selected: none of those that match failed last time", "run without --last-failed");
  }
  note("no failures are on record, so --last-failed leaves no test out");
  return () => true;
}

/** Applies include, exclude, the guard rule and then the narrowing. */
export function select(
  all: readonly Variant[],
  project: Project,
  narrowing: Narrowing,
  note: (text: string) => void,
): Selection {
  const filtered = applyFilters(all, project.config.filters, note);
  const guardName = findGuard(all, filtered, project);
  const filters = narrowingFilters(all, project, narrowing);
  const matching = filtered.filter((test) => filters.every((keeps) => keeps(test)));
  const known = [...new Set(all.flatMap(({ meta }) => meta.tags ?? []))];
  // A slip in `not slow` would otherwise run the slow tests without a word.
  for (const tag of narrowing.tags?.words.filter((word) => !known.includes(word)) ?? []) {
    note(`no test has the tag "${tag}"${known.length > 0 ? `; ${suggest(tag, known)}` : ""}`);
  }
  if (matching.length === 0) {
    const tags = narrowing.tags ? `; the suite's tags are: ${known.join(", ") || "(none)"}` : "";
    throw new Refusal(
      `no tests selected, of ${count(all.length, "test")}`,
      `loosen the filters; --list-tests shows the names${tags}`,
    );
  }
  let units = unitsOf(matching.filter(({ stem }) => stem !== guardName));
  const { shard, shuffleSeed } = narrowing;
  // Before anything that differs between the machines of a matrix, so that they all cut the same list.
  if (shard) units = units.filter((_, index) => index % shard.total === shard.index - 1);
  if (shard && units.length === 0) note(`shard ${shard.index}/${shard.total} has no tests of its own`);
  if (narrowing.lastFailed) units = units.filter(onlyLastFailed(matching, all, project, note));
  const guards = unitsOf(filtered.filter(({ stem }) => stem === guardName));
  return { guards, units: shuffleSeed === undefined ? units : shuffled(units, shuffleSeed) };
}

/** Refuses if the selection would commit more often than the limit allows. */
export function checkCommitLimit({ guards, units }: Selection, repeat: number, limit: number): void {
  const names = [...guards, ...units].flat().filter(({ meta }) => meta.makesCommit).map(({ name }) => name);
  const executions = names.length * repeat;
  if (executions <= limit) return;
  const heading = `commit limit exceeded: ${
    count(executions, "commit test execution")
  } selected, and commit_limit is ${limit}`;
  throw new Refusal(
    [heading, ...names.map((name) => `  ${name}${repeat > 1 ? ` (${repeat} times)` : ""}`)].join("\n"),
    `leave some out with --exclude NAME, or allow them with --commit-limit ${executions}`,
  );
}
