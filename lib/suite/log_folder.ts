import { dirname, join, resolve } from "node:path";
import { reasonOf, Refusal } from "../base/errors.ts";
import { attempt, displayPath, entriesOf, entryAt, isWithin } from "../base/files.ts";
import type { Project } from "../config/types.ts";
import { LOG_SIGNATURE } from "../plan/test_log.ts";

/** Where the logs of one run go. */
export interface LogPaths {
  folder: string;
  central: string;
}

const head = new Uint8Array(LOG_SIGNATURE.length);
const decoder = new TextDecoder();

function isOurLog(path: string): boolean {
  using file = Deno.openSync(path);
  return file.readSync(head) === head.length && decoder.decode(head) === LOG_SIGNATURE;
}

function clearFolder(folder: string, { repoRoot, config }: Project): void {
  const shown = displayPath(folder, repoRoot);
  const fix = `give suite.logs_dir a folder of its own, such as ".badguys/logs"; nothing was deleted`;
  if (isWithin(repoRoot, attempt(() => Deno.realPathSync(folder)) ?? folder)) {
    throw new Refusal(`suite.logs_dir (${shown}) is the repo root or above it, and is cleared on every run`, fix);
  }
  const lock = resolve(repoRoot, config.lock.path);
  const entries = entriesOf(folder).filter(({ name }) => name !== ".gitignore" && join(folder, name) !== lock);
  const foreign = entries.find(({ name, isFile }) =>
    !isFile || !name.endsWith(".log") || !isOurLog(`${folder}/${name}`)
  );
  if (foreign) {
    throw new Refusal(
      `suite.logs_dir (${shown}) holds ${foreign.name}, which badguys did not write`,
      `move it away, or ${fix}`,
    );
  }
  for (const { name } of entries) Deno.removeSync(`${folder}/${name}`);
}

/** Clears the last run's test logs, and makes room for this one's. It refuses rather than delete anything else. */
export function prepareLogs(project: Project, runId: string): LogPaths {
  const { repoRoot, config: { suite } } = project;
  const folder = resolve(repoRoot, suite.logsDir);
  const central = resolve(repoRoot, suite.centralLogPattern.replaceAll("{run_id}", runId));
  try {
    if (entryAt(central) && !attempt(() => isOurLog(central))) {
      throw new Refusal(
        `suite.central_log_pattern names ${displayPath(central, repoRoot)}, which badguys did not write`,
        `name a file of its own, such as ".badguys/badguys_{run_id}.log"`,
      );
    }
    clearFolder(folder, project);
    for (const path of [folder, dirname(central)]) Deno.mkdirSync(path, { recursive: true });
    Deno.writeTextFileSync(central, `${LOG_SIGNATURE}: run ${runId}\n`, { append: true });
  } catch (error) {
    if (error instanceof Refusal) throw error;
    throw new Refusal(
      `cannot prepare the logs: ${reasonOf(error)}`,
      "check suite.logs_dir and suite.central_log_pattern",
    );
  }
  return { folder, central };
}
