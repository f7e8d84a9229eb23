import { basename, dirname } from "node:path";
import type { Problem } from "../../base/problem.ts";
import { shellWord } from "../../base/text.ts";
import { DEFAULT_PATH, findProgram } from "../../process/find_program.ts";
import { pathSeenBy } from "../../process/linux/held_call.ts";
import { readLink } from "../../process/linux/procfs.ts";
import { innermostCommand } from "../../safety/indirection.ts";
import type { Policy, Verdict, Viewpoint } from "../../safety/policy.ts";
import { programName } from "../../safety/rules.ts";
import { violationProblem } from "../../safety/violations.ts";
import type { Start } from "../program_start.ts";
import { fileBehind, isGarbled } from "./file_behind.ts";
import { isPreset, type Mocks } from "./mocks.ts";

/** A folder that cannot exist, for a program that is found nowhere. */
const NOWHERE = "/dev/null";

/** Applies the rules to a suite that has mocks of its own, and whose PATH badguys leaves alone. */
export class SuiteRules {
  readonly #userFolders = (Deno.env.get("PATH") ?? DEFAULT_PATH).split(":");
  /** One folder of the user's PATH, which every search that could find a real program tries. */
  readonly #sampleFolder = this.#userFolders.find((folder) => /^\/.*[^/]$/.test(folder))?.concat("/") ?? "";

  constructor(private readonly policy: Policy, private readonly mocks: Mocks) {}

  /** Judges a program that a process is about to become. `target` is where its path leads, if that is a symlink. */
  judge(start: Start, target: string | undefined): Verdict | undefined {
    const { path } = start;
    return this.policy.judge({ path, name: path, args: () => start.argv().slice(1) }, this.#viewpoint(start, target));
  }

  /**
   * The same for a file that seems not to be there. A program that no rule names matters only as a wrapper, such as
   * `uvx` in `uvx aider`. A search gives it the same arguments in each folder, so one of those tries is judged.
   */
  judgeMiss(start: Start): Verdict | undefined {
    const { path } = start;
    const mayMatter = path.startsWith(this.#sampleFolder) || isGarbled(path) ||
      this.policy.rulesFor(programName(path)).length > 0;
    return mayMatter ? this.judge(start, undefined) : undefined;
  }

  #viewpoint(start: Start, target: string | undefined): Viewpoint {
    const absolute = (path: string): string => pathSeenBy(start.pid, path);
    const searchPath = (): string => start.variable("PATH") ?? DEFAULT_PATH;
    const find = (name: string, path = searchPath()): string | undefined => findProgram(name, path, absolute(""));

    /**
     * A search of PATH tries many files that do not exist. It counts only if it finds nothing, and would have found
     * the real program on a machine that has it. A test that narrows PATH to hide the program does no harm.
     */
    const seeksRealProgram = (file: string): boolean => {
      const folders = searchPath().split(":");
      return folders.includes(dirname(file)) && this.#userFolders.every((folder) => folders.includes(folder)) &&
        find(basename(file)) === undefined;
    };

    return {
      absolute,
      readLink: (path) => path === start.path ? target : readLink(path),
      lookUp: (name, changedPath) => {
        // Whatever a wrapper finds comes back as a start of its own, and is judged in full then.
        if (this.policy.rulesFor(programName(name)).length === 0) return `${NOWHERE}/${name}`;

        // Bash prefers an exported function, which is a common way to mock.
        if (start.variable(`BASH_FUNC_${name}%%`) !== undefined) return `${NOWHERE}/${name}`;
        const firstFolder = changedPath === undefined ? searchPath().split(":")[0] : NOWHERE;
        return find(name, changedPath) ?? `${firstFolder}/${name}`;
      },
      excuses: (file, verdict) => {
        const behind = fileBehind(file, start);
        return behind === undefined ? !seeksRealProgram(file) : this.mocks.excuses(behind, verdict);
      },
    };
  }
}

/** The narrowest exception that is easy to read: the whole command if that is a few plain words, or else the rule. */
function exceptionFor(argv: readonly string[], rule: string): string {
  const [program, ...args] = innermostCommand(argv);
  const whole = [basename(program), ...args].join(" ");
  const isPlain = args.every((word) => /^[\w.:-]+$/.test(word)) && whole.length <= 60;
  return isPlain && whole.startsWith(rule) ? whole : rule;
}

/** A blocked command as a problem, with advice that fits a suite that has no stubs. */
export function prohibitedProblem(verdict: Verdict, argv: readonly string[], parents: readonly string[]): Problem {
  const source = isPreset(verdict) ? verdict.source : "your own";
  const problem = violationProblem({ rule: verdict.rule, source, argv, parents });

  const allow = `add --allow ${shellWord(exceptionFor(argv, verdict.rule))}`;
  return {
    ...problem,
    details: problem.details!.replace(/\nstarted by the test$/, ""),
    fix: isPreset(verdict)
      ? `mock it with a script that the test writes; or if this is harmless, ${allow}`
      : `keep the test from running it; or if this is harmless, ${allow}`,
  };
}
