import { dirname, relative, resolve } from "node:path";
import { reasonOf, Refusal } from "../base/errors.ts";
import { attempt, displayPath, entriesOf, entryAt, isWithin } from "../base/files.ts";
import { escapeRegExp } from "../base/text.ts";
import { centralLogPath } from "../config/state_dir.ts";
import type { Project } from "../config/types.ts";
import { isOurLog, LOG_SIGNATURE } from "../isolation/test_log.ts";

/** Where the logs of one run go. */
export interface LogPaths {
  folder: string;
  central: string;
}

/** Tells the entries of the folder that stay: its `.gitignore`, and what the config itself puts there. */
function keeperOf(folder: string, project: Project): (name: string) => boolean {
  const placed = [resolve(project.repoRoot, project.config.lock.path), centralLogPath(project, "{run_id}")];
  const names = placed.filter((path) => isWithin(path, folder)).map((path) => relative(folder, path).split("/")[0]);
  const sources = [".gitignore", ...names].map((name) => name.split("{run_id}").map(escapeRegExp).join("\\d\\w+"));
  const kept = new RegExp(`^(?:${sources.join("|")})$`);
  return (name) => kept.test(name);
}

function clearFolder(folder: string, project: Project): void {
  const { repoRoot } = project;
  const shown = displayPath(folder, repoRoot);
  const fix = `give suite.logs_dir a folder of its own, such as ".badguys/logs"; nothing was deleted`;
  if (isWithin(repoRoot, attempt(() => Deno.realPathSync(folder)) ?? folder)) {
    throw new Refusal(`suite.logs_dir (${shown}) is the repo root or above it, and is cleared on every run`, fix);
  }
  const stays = keeperOf(folder, project);
  const entries = entriesOf(folder).filter(({ name }) => !stays(name));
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
  const central = centralLogPath(project, runId);
  try {
    if (entryAt(central) && !isOurLog(central)) {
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
      `cannot prepare the logs ${displayPath(folder, repoRoot)} and ${displayPath(central, repoRoot)}: ${
        reasonOf(error)
      }`,
      "point suite.logs_dir at a writable folder, and suite.central_log_pattern at a file in one",
    );
  }
  return { folder, central };
}
