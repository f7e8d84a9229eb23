import { Refusal } from "../base/errors.ts";
import { displayPath } from "../base/files.ts";
import type { Problem } from "../base/problem.ts";
import { lossProblem } from "../lane/execute.ts";
import { isLoss } from "../lane/lane.ts";
import type { LanePool } from "../lane/pool.ts";
import type { LoadOutcome } from "../plan/loading.ts";
import type { TestMeta } from "../plan/types.ts";
import { runSideBySide } from "./scheduler.ts";

/** Imports go several times quicker together than one by one. */
const BATCH_SIZE = 250;
/** Below this, a second lane costs more to start than it saves. */
const SMALLEST_BATCH = 50;

/** What a TypeScript or JavaScript test declares, with what its top level did wrong; or why it cannot be used. */
export type CodeTest = { meta: TestMeta; problems?: Problem[] } | Refusal;

async function load(pool: LanePool, files: string[], signal: AbortSignal): Promise<LoadOutcome> {
  const timeoutSeconds = Math.min(Math.max(pool.setup.config.suite.timeoutSeconds, 5), 20) + files.length / 25 | 0;
  const job = { files, folder: pool.newFolder(), timeoutSeconds };
  const outcome = await pool.use((lane) => (signal.throwIfAborted(), lane.run({ type: "load", job }, timeoutSeconds)));
  signal.throwIfAborted();
  if (!isLoss(outcome)) return outcome;
  return { declarations: [], problems: [lossProblem(outcome, timeoutSeconds), ...outcome.violations] };
}

function refusalOf({ summary, details, fix }: Problem, prefix = ""): Refusal {
  return new Refusal([prefix + summary, details].filter(Boolean).join("\n"), fix);
}

function interpret(
  label: string,
  declaration: LoadOutcome["declarations"][0] | undefined,
  problems: Problem[],
): CodeTest {
  const meta = declaration && "meta" in declaration ? declaration.meta : undefined;
  const error = declaration && "error" in declaration ? declaration.error : undefined;
  // A blocked command usually makes the import throw. It is still a failure of that test, and no error of discovery.
  if (problems.some(({ kind }) => kind === "prohibited") || (meta && problems.length > 0)) {
    return {
      meta: meta ?? {},
      problems: problems.map((problem) => ({ ...problem, step: "the top level of its file" })),
    };
  }
  return meta ? { meta } : error ? refusalOf(error) : refusalOf(problems[0], `${label}: cannot be loaded: `);
}

/** Imports test files in lanes, never in the coordinator, and returns what each declares. */
export async function loadCodeTests(
  pool: LanePool,
  files: readonly string[],
  jobs: number,
  signal: AbortSignal,
): Promise<Map<string, CodeTest>> {
  const labelOf = (file: string): string => displayPath(file, pool.setup.repoRoot);
  const size = Math.min(BATCH_SIZE, Math.max(SMALLEST_BATCH, Math.ceil(files.length / jobs)));
  const batches = Array.from(
    { length: Math.ceil(files.length / size) },
    (_, i) => files.slice(i * size, (i + 1) * size),
  );
  const tests = new Map<string, CodeTest>();
  await runSideBySide(batches, jobs, async (batch) => {
    const { declarations, problems } = await load(pool, batch, signal);
    if (problems.length === 0 || batch.length === 1) {
      return batch.forEach((file, index) => tests.set(file, interpret(labelOf(file), declarations[index], problems)));
    }
    // Some top level misbehaved, and its lane is gone. One file at a time shows whose it was.
    let isExplained = false;
    for (const file of batch) {
      const single = await load(pool, [file], signal);
      isExplained ||= single.problems.length > 0;
      tests.set(file, interpret(labelOf(file), single.declarations[0], single.problems));
    }
    const range = `one of ${labelOf(batch[0])} to ${labelOf(batch.at(-1)!)}, when first loaded: `;
    if (!isExplained) tests.set(batch[0], refusalOf(problems[0], range));
  });
  return tests;
}
