import { basename } from "node:path";
import { Refusal } from "../base/errors.ts";
import { attempt, isFile, isWithin } from "../base/files.ts";
import { cliCommand, PERMISSIONS } from "../base/locate.ts";
import { lineage } from "../process/ancestry.ts";
import { findProgram } from "../process/find_program.ts";

/** Where and how the user started badguys. */
export interface Origin {
  cwd: string;
  /** The words that start it again. */
  command: string[];
}

/** The flags of `deno task` that say where the task is found. */
const TASK_PLACE = /^(?:-c|--config|--cwd)(?:=|$)/;

/**
 * The words after `deno task` that name the task that started this process, if one did. A task's variables are
 * inherited, so the parent is checked.
 */
function taskWords(cwd: string): string[] | undefined {
  if (!Deno.env.get("npm_config_user_agent")?.startsWith("deno/")) return undefined;
  if (!["deno.json", "deno.jsonc", "package.json"].some((name) => isFile(`${cwd}/${name}`))) return undefined;

  const [program, ...args] = lineage(Deno.ppid)[0]?.argv ?? [];
  if (!basename(program ?? "").startsWith("deno") || !args.includes("task")) return undefined;

  const rest = args.slice(args.indexOf("task") + 1);
  const words: string[] = [];
  for (let word; (word = rest.shift()) !== undefined;) {
    if (!word.startsWith("-")) return [...words, word];
    if (TASK_PLACE.test(word)) words.push(word, ...rest.splice(0, word.includes("=") ? 0 : 1));
  }
  return undefined;
}

/** Outside the project that has the package, npx would fetch whatever bears that name in the registry. */
function isPackageOf(cwd: string, path: string): boolean {
  const [project, inside] = path.split("/node_modules/");
  return inside !== undefined && isWithin(cwd, project);
}

function plainCommand(cwd: string): string[] {
  const onPath = (name: string): string | undefined => findProgram(name, Deno.env.get("PATH") ?? "", cwd);
  const installed = onPath("badguys");
  const program = cliCommand().at(-1)!;
  if ([program, installed ?? ""].some((path) => isPackageOf(cwd, path))) return ["npx", "badguys"];
  // That folder is on PATH only while npm runs something.
  if (installed && !installed.includes("/node_modules/.bin/")) return ["badguys"];
  if (Deno.build.standalone) return [program];

  // Where the installer and the npm package keep their launchers.
  const launcher = program.replace(/\/(?:lib\/badguys|dist)\/cli\.js$/, "/bin/badguys");
  if (launcher !== program && isFile(launcher)) return [launcher];
  return [onPath("deno") ? "deno" : Deno.execPath(), "run", "--no-prompt", ...PERMISSIONS, program];
}

/** `deno task` moves to the folder of its config, and leaves the one that the user was in in INIT_CWD. */
export function findOrigin(): Origin {
  const cwd = attempt(() => Deno.cwd());
  if (cwd === undefined) {
    throw new Refusal("the current folder no longer exists, or its name is not UTF-8", "change to another one");
  }
  const task = taskWords(cwd);
  if (task === undefined) return { cwd, command: plainCommand(cwd) };
  const isThroughNpx = Deno.env.get("npm_command") === "exec";
  return {
    cwd: attempt(() => Deno.realPathSync(Deno.env.get("INIT_CWD")!)) ?? cwd,
    command: [...isThroughNpx ? ["npx", "-y", `deno@${Deno.version.deno}`] : ["deno"], "task", ...task],
  };
}
