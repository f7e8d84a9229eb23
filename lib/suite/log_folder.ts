import { dirname, relative, resolve } from "node:path";
import { reasonOf, Refusal } from "../base/errors.ts";
import { attempt, displayPath, entriesOf, entryAt, isWithin } from "../base/files.ts";
import { escapeRegExp } from "../base/text.ts";
import type { Pause } from "../base/time.ts";
import { centralLogPath } from "../config/state_dir.ts";
import type { Project } from "../config/types.ts";
import { isOurLog, LOG_SIGNATURE } from "../isolation/test_log.ts";

const FIX = `give suite.logs_dir a folder of its own, such as ".badguys/logs"; nothing was deleted`;

/** Where the logs of one run go. */
interface LogPaths {
  folder: string;
  central: string;
  /** Clears the old logs that were left for later. */
  clearRest(pause: Pause): Promise<void>;
}

/** Tells the entries of the folder that stay: its `.gitignore`, and what the config itself puts there. */
function keeperOf(folder: string, project: Project): (name: string) => boolean {
  const placed = [resolve(project.repoRoot, project.config.lock.path), centralLogPath(project, "{run_id}")];
  const names = placed.filter((path) => isWithin(path, folder)).map((path) => relative(folder, path).split("/")[0]);
  const sources = [".gitignore", ...names].map((name) => name.split("{run_id}").map(escapeRegExp).join("\\d\\w+"));
  const kept = new RegExp(`^(?:${sources.join("|")})$`);
  return (name) => kept.test(name);
}

/** The entries of the folder that are to go. */
function oldEntries(folder: string, project: Project): Deno.DirEntry[] {
  const { repoRoot } = project;
  const shown = displayPath(folder, repoRoot);
  if (isWithin(repoRoot, attempt(() => Deno.realPathSync(folder)) ?? folder)) {
    throw new Refusal(`suite.logs_dir (${shown}) is the repo root or above it, and is cleared on every run`, FIX);
  }
  const stays = keeperOf(folder, project);
  return entriesOf(folder).filter(({ name }) => !stays(name));
}

/** Deletes all of them, or none if one is not a log of badguys's. */
function deleteLogs(entries: readonly Deno.DirEntry[], folder: string, { repoRoot }: Project): void {
  const shown = displayPath(folder, repoRoot);
  const foreign = entries.find(({ name, isFile }) =>
    !isFile || !name.endsWith(".log") || !isOurLog(`${folder}/${name}`)
  );
  if (foreign) {
    throw new Refusal(
      `suite.logs_dir (${shown}) holds ${foreign.name}, which badguys did not write`,
      `move it away, or ${FIX}`,
    );
  }
  for (const { name } of entries) Deno.removeSync(`${folder}/${name}`);
}

/**
 * Clears the last run's test logs, and makes room for this one's. It refuses rather than delete anything else. The logs
 * for which `mayWait` holds stay until `clearRest`, and none of them may be written before that.
 */
export function prepareLogs(project: Project, runId: string, mayWait?: (name: string) => boolean): LogPaths {
  const { repoRoot, config: { suite } } = project;
  const folder = resolve(repoRoot, suite.logsDir);
  const central = centralLogPath(project, runId);
  const orRefuse = (work: () => void): void => {
    try {
      work();
    } catch (error) {
      if (error instanceof Refusal) throw error;
      const shown = `${displayPath(folder, repoRoot)} and ${displayPath(central, repoRoot)}`;
      throw new Refusal(
        `cannot prepare the logs ${shown}: ${reasonOf(error)}`,
        "point suite.logs_dir at a writable folder, and suite.central_log_pattern at a file in one",
      );
    }
  };

  let waiting: Deno.DirEntry[] = [];
  orRefuse(() => {
    if (entryAt(central) && !isOurLog(central)) {
      throw new Refusal(
        `suite.central_log_pattern names ${displayPath(central, repoRoot)}, which badguys did not write`,
        `name a file of its own, such as ".badguys/badguys_{run_id}.log"`,
      );
    }
    const { now = [], later = [] } = Object.groupBy(
      oldEntries(folder, project),
      ({ name }) => mayWait?.(name) ? "later" : "now",
    );
    deleteLogs(now, folder, project);
    waiting = later;
    for (const path of [folder, dirname(central)]) Deno.mkdirSync(path, { recursive: true });
    Deno.writeTextFileSync(central, `${LOG_SIGNATURE}: run ${runId}\n`, { append: true });
  });

  const clearRest = async (pause: Pause): Promise<void> => {
    for (const entry of waiting) {
      await pause();
      // A test that ran meanwhile may have cleaned the repo.
      orRefuse(() => entryAt(`${folder}/${entry.name}`) && deleteLogs([entry], folder, project));
    }
  };
  return { folder, central, clearRest };
}
