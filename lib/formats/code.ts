import { Refusal } from "../base/errors.ts";
import { displayPath } from "../base/files.ts";
import type { Problem } from "../base/problem.ts";
import { runSideBySide } from "../base/scheduler.ts";
import { headReader } from "../isolation/head.ts";
import type { LoadOutcome } from "../model/job.ts";
import type { TestMeta } from "../model/types.ts";
import { BATCH_SIZE, type ModuleLoader, withoutSlowness } from "../pool/module_loader.ts";
import type { Format } from "./format.ts";
import { variantsOf } from "./variants.ts";

/** What a TypeScript or JavaScript test declares, with what its top level did wrong; or why it cannot be used. */
type CodeTest = { meta: TestMeta; unused?: string[]; problems?: Problem[] } | Refusal;

/** Why a file of code cannot be used. If its process ended, only stderr may tell the cause. */
export function refusalOf({ summary, details, stderr, fix }: Problem, prefix = ""): Refusal {
  return new Refusal([prefix + summary, details, stderr].filter(Boolean).join("\n"), fix);
}

function interpret(
  label: string,
  declaration: LoadOutcome["declarations"][0] | undefined,
  problems: Problem[],
): CodeTest {
  const { meta, unused } = declaration && "meta" in declaration ? declaration : {};
  const error = declaration && "error" in declaration ? declaration.error : undefined;
  // A blocked command usually makes the import throw. It is still a failure of that test, and no error of discovery.
  if (problems.some(({ kind }) => kind === "prohibited") || (meta && problems.length > 0)) {
    return {
      meta: meta ?? {},
      problems: problems.map((problem) => ({ ...problem, step: "the top level of its file" })),
    };
  }
  return meta ? { meta, unused } : error ? refusalOf(error) : refusalOf(problems[0], `${label}: cannot be loaded: `);
}

/** Imports test files in lanes, never in the coordinator, and returns what each declares. */
async function loadCodeTests(
  loader: ModuleLoader,
  files: readonly string[],
  jobs: number,
  repoRoot: string,
): Promise<Map<string, CodeTest>> {
  const labelOf = (file: string): string => displayPath(file, repoRoot);
  const batches = [...Map.groupBy(files, (_, index) => Math.floor(index / BATCH_SIZE)).values()];
  const tests = new Map<string, CodeTest>();
  if (files.length === 0) return tests;
  const readHead = headReader(repoRoot);
  const headBefore = readHead();
  await runSideBySide(batches, jobs, async (batch) => {
    const { declarations, problems } = await loader.load(batch);
    if (problems.length === 0 || batch.length === 1) {
      return batch.forEach((file, index) => tests.set(file, interpret(labelOf(file), declarations[index], problems)));
    }
    // Some top level misbehaved, and its lane is gone. One file at a time shows whose it was.
    let isExplained = false;
    for (const file of batch) {
      const single = await loader.load([file]);
      isExplained ||= single.problems.length > 0;
      tests.set(file, interpret(labelOf(file), single.declarations[0], single.problems));
    }
    const range = `one of ${labelOf(batch[0])} to ${labelOf(batch.at(-1)!)}, when first loaded: `;
    const [unexplained] = isExplained ? [] : withoutSlowness(problems);
    if (unexplained) tests.set(batch[0], refusalOf(unexplained, range));
  });
  const headAfter = readHead();
  if (headAfter !== headBefore) {
    throw new Refusal(
      `the repo's HEAD moved while the test files were loaded, from ${headBefore} to ${headAfter}`,
      "if a file's top level did it, move that into run() and declare makesCommit; the move was not undone",
    );
  }
  return tests;
}

/** Tests in TypeScript or JavaScript. */
export const codeFormat: Format = {
  extensions: [".ts", ".js"],

  async open(files, { project, loader, jobs, warn }) {
    const tests = await loadCodeTests(loader, files, jobs, project.repoRoot);
    return (file) => {
      const test = tests.get(file)!;
      if (test instanceof Refusal) throw test;

      const { meta, unused = [], problems } = test;
      for (const name of unused) {
        warn?.(`${displayPath(file, project.repoRoot)}: ${name} is not run: only TEST is; give it a file of its own`);
      }

      const variants = variantsOf(file, meta, project);
      return problems ? variants.map((variant) => ({ ...variant, problems })) : variants;
    };
  },
};
