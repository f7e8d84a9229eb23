import { dirname, resolve } from "node:path";
import { combineRefusals, Refusal } from "../base/errors.ts";
import { displayPath, isWithin } from "../base/files.ts";
import { count } from "../base/text.ts";
import type { Project } from "../config/types.ts";
import type { ModuleLoader } from "../pool/module_loader.ts";
import type { LanePool } from "../pool/pool.ts";
import type { FileReader, Format } from "./format.ts";
import { formatOf, testFileNames } from "./table.ts";
import { findTestFiles } from "./test_files.ts";
import { stemOf, type Variant } from "./variants.ts";

/** What discovery needs besides the project. */
export interface DiscoveryOptions {
  pool: LanePool;
  jobs: number;
  loader: ModuleLoader;
  warn(message: string): void;
}

function nameErrors(files: readonly string[], show: (path: string) => string): Refusal[] {
  return [...Map.groupBy(files, stemOf)].flatMap(([stem, sharing]) => {
    if (/[[\]\x00-\x1f]/.test(stem)) {
      return new Refusal(
        `${show(sharing[0])}: a test's name cannot hold brackets or control characters`,
        "rename the file",
      );
    }
    if (sharing.length === 1) return [];
    return new Refusal(
      `${sharing.map(show).join(" and ")} are both named ${stem}`,
      "rename one: names are unique in a suite",
    );
  });
}

/** Finds and checks all the tests, in run order. Every error is reported at once, before any test runs. */
export async function discover(project: Project, { pool, jobs, loader, warn }: DiscoveryOptions): Promise<Variant[]> {
  const show = (path: string): string => displayPath(path, project.repoRoot);
  const { tests: files, nearMisses } = findTestFiles(project);
  if (files.length > 20) pool.warmUp(Math.min(jobs, Math.ceil(files.length / 20)));

  const readers = new Map<Format | undefined, FileReader>();
  for (const [format, own] of Map.groupBy(files, formatOf)) {
    readers.set(format, await format!.open(own, { project, loader, jobs }));
  }

  const errors = nameErrors(files, show);
  const variants = files.flatMap((file) => {
    try {
      return readers.get(formatOf(file))!(file);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      errors.push(error);
      return [];
    }
  });

  const fixtures = variants.flatMap(({ file, meta }) => meta.fixture ? resolve(dirname(file), meta.fixture) : []);
  const inputs = new Set(variants.map(({ input }) => input?.file));
  for (const path of nearMisses) {
    if (inputs.has(path)) continue;
    if (fixtures.some((fixture) => fixture !== project.testsDir && isWithin(path, fixture))) continue;
    warn(`${show(path)} is not run: a test's file is named ${testFileNames()}`);
  }

  if (errors.length > 0) {
    throw combineRefusals(`${count(errors.length, "error")} in the test files; nothing was run`, errors);
  }
  if (variants.length === 0) {
    throw new Refusal(
      `no tests found in ${show(project.testsDir)}`,
      `add a file named ${testFileNames()}`,
    );
  }
  return variants;
}
