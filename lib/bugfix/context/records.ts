import { join } from "node:path";
import { displayPath, entryAt } from "../../base/files.ts";
import { prepareStateDir, stateDir } from "../../config/state_dir.ts";

/** The folder for everything that the loop keeps. */
export function loopDir(repoRoot: string): string {
  return join(stateDir(repoRoot), "bug-fix");
}

/** The logs and patches of one run. Nothing here is ever overwritten or cleared away. */
export class Records {
  readonly #folder: string;
  #serial = 0;

  constructor(private readonly repoRoot: string) {
    const time = new Date().toISOString().slice(0, 19).replace(/[-:]/g, "").replace("T", "_");
    this.#folder = join(loopDir(repoRoot), `${time}_${crypto.randomUUID().slice(0, 8)}`);
  }

  /** The start of the names of one attempt's or test run's files, such as `02-test_div`. */
  newLogName(label: string): string {
    return `${String(++this.#serial).padStart(2, "0")}-${label.replace(/[^\w.]+/g, "_").slice(0, 60)}`;
  }

  /** The path for a file. Its folder is made each time, since a fixer may have run `git clean -x`. */
  path(name: string): string {
    prepareStateDir(this.repoRoot);
    Deno.mkdirSync(this.#folder, { recursive: true });
    return join(this.#folder, name);
  }

  /** A path for a patch that is not yet taken. */
  newPatch(logName: string): string {
    for (let number = 1;; number++) {
      const path = this.path(`${logName}${number > 1 ? `.${number}` : ""}.patch`);
      if (!entryAt(path)) return path;
    }
  }

  /** Adds a line to a log. */
  log(logName: string, text: string): void {
    Deno.writeTextFileSync(this.path(`${logName}.log`), `${text}\n`, { append: true });
  }

  /** A path as it is shown. */
  show(path: string): string {
    return displayPath(path, this.repoRoot);
  }
}
