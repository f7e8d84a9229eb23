// What a badguys suite declares, and its report does not tell.
import { dirname, join, resolve } from "node:path";
import { Refusal } from "../../base/errors.ts";
import { attempt, isWithin } from "../../base/files.ts";
import { loadProject } from "../../config/load.ts";
import type { Project } from "../../config/types.ts";
import { discover } from "../../formats/discovery.ts";
import type { Variant } from "../../formats/variants.ts";
import { ModuleLoader } from "../../pool/module_loader.ts";
import { LanePool } from "../../pool/pool.ts";
import { setupFor } from "../../pool/setup.ts";
import { select } from "../../suite/selection.ts";
import type { TestContext } from "../context/context.ts";
import { languageOf } from "../source/languages.ts";
import type { Declarations } from "./runner.ts";

const SCRIPT = /\.(?:(?:ba|z)?sh|pl|rb)$/;

/** The tests of the whole suite, or if some file is in error, of `paths`. Errors are left for the run to report. */
async function readTests(project: Project, paths: readonly string[], signal: AbortSignal): Promise<Variant[]> {
  await using pool = new LanePool();
  pool.setup = setupFor(project);
  const options = { pool, jobs: 1, loader: new ModuleLoader(pool, signal), warn() {} };
  const atPaths = (files: readonly string[]): string[] =>
    files.filter((file) => paths.some((path) => isWithin(file, path)));

  for (const choose of [undefined, atPaths]) {
    try {
      return await discover(project, { ...options, choose });
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
    }
  }

  return [];
}

function dataTest(tests: readonly Variant[], { repoRoot, testsDir, config }: Project): Declarations["isData"] {
  const declared = tests.flatMap(({ file, meta, input, setups = [] }) => [
    meta.fixture && resolve(dirname(file), meta.fixture),
    input?.file,
    ...setups.map(({ parsed }) => parsed.fixture),
  ]);

  // A fixture may also be there to bring the tool itself into scratch.
  const sources = [repoRoot, testsDir, ...["src", "lib", "app", "bin"].map((name) => join(repoRoot, name))];
  const commands = [config.suite.runnerCmd ?? [], ...Object.values(config.targets).map(({ cmd }) => cmd)];
  const programs = new Set(commands.flat().map((word) => resolve(repoRoot, word)));

  const places = [...new Set(declared)].flatMap((path) =>
    path ? [path, attempt(() => Deno.realPathSync(path)) ?? path] : []
  )
    .filter((place) => !sources.some((source) => isWithin(source, place)));
  const isCode = (path: string): boolean => programs.has(path) || languageOf(path) !== undefined || SCRIPT.test(path);
  return (path) => !isCode(path) && places.some((place) => isWithin(path, place));
}

/** Reads the suite that `testCmd` runs. */
export async function readSuite(
  { project: own, signal = new AbortController().signal }: TestContext,
  testCmd: readonly string[],
  paths: readonly string[],
): Promise<Declarations> {
  const configPath = testCmd.join("\0").match(/\0--config[\0=]([^\0]+)/)?.[1];
  const project = configPath && attempt(() => loadProject({ cwd: own.repoRoot, configPath })) || own;
  const tests = await readTests(project, paths, signal);

  // The guard test runs even if it commits, and those that the config filters out are not missed.
  const units = attempt(() => select(tests, project, { paths: [], cwd: own.repoRoot, targets: [] }, () => {}).units);
  const commitTests = (units?.flat() ?? tests).filter(({ meta }) => meta.makesCommit);
  return { isData: dataTest(tests, project), commitTests };
}
