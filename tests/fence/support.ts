// What the fence's tests share. Every victim is a decoy beside the throwaway repo.
import assert from "node:assert/strict";
import { join } from "node:path";
import { findProgram } from "../../lib/process/find_program.ts";
import { HAS_KERNEL_GUARD } from "../guards/support.ts";
import { QUICK } from "../support/cases.ts";
import { CLI, type Report, start, type TempProject } from "../support/project.ts";
import { sh } from "../support/tables.ts";

export const NEEDS_GUARD = { ignore: !HAS_KERNEL_GUARD };
export const FENCED = `${QUICK}[fence]\n`;

/** The system's own Python starts several times quicker than one behind a version manager. */
export const PYTHON = findProgram("python3", `/usr/bin:${Deno.env.get("PATH")}`, "/");

export function has(...programs: string[]): boolean {
  return programs.every((name) => findProgram(name, Deno.env.get("PATH") ?? "", "/") !== undefined);
}

/** A step that hides whatever goes wrong. */
export function hidden(script: string): string {
  return sh(`(${script}) >/dev/null 2>&1; true`);
}

/** Runs shell in the project, which must succeed, and returns its output. */
export async function shell(project: TempProject, script: string): Promise<string> {
  const ran = await start(["sh", "-ec", script], project.root).finished;
  assert.equal(ran.code, 0, ran.output);
  return ran.stdout;
}

/** All that can be known of the files below some folders: names, content, modes, owners and times of change. */
export function stateOf(project: TempProject, folders: string): Promise<string> {
  return shell(
    project,
    `find ${folders} -printf '%p %m %U %s %C@\\n' | sort; find ${folders} -type f | sort | xargs cksum`,
  );
}

/** Runs the suite with another command than the usual one. */
export async function reportBy(project: TempProject, cli: string[]): Promise<Report> {
  const ran = await start([...cli, "--format", "json"], project.root).finished;
  assert.ok(ran.stdout.startsWith("{"), ran.output);
  const report = JSON.parse(ran.stdout);
  const test = (name) => report.tests.find((one) => one.name === name) ?? assert.fail(`no ${name}: ${ran.output}`);
  return { ...ran, ...report, test };
}

/** The command that starts the CLI with this cache of Deno's. The usual one names its own, whatever the environment. */
export function cliWithCache(folder: string): string[] {
  return ["env", `DENO_DIR=${folder}`, ...CLI.filter((word) => !word.startsWith("DENO_DIR="))];
}

const AS_NOBODY = ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups", "env"];
const CAN_DROP_ROOT = Deno.uid() === 0 && has("setpriv") &&
  (await start([...AS_NOBODY, "test", "-r", CLI.at(-1)], "/").finished).code === 0;

/** What to put before a command to run it as some user, and the command that runs badguys as that user. */
export interface User {
  prefix: string[];
  cli: string[];
}

async function giveToNobody(project: TempProject): Promise<User> {
  const home = join(project.root, "../home");
  // Root's own Deno may lie where nobody else can run it.
  const copy = `ln '${Deno.execPath()}' ../home/deno 2>/dev/null || cp '${Deno.execPath()}' ../home/deno`;
  await shell(project, `mkdir ../home; chown -hR 65534:65534 ..; ${copy}`);
  const prefix = [...AS_NOBODY, `HOME=${home}`, `DENO_DIR=${home}/cache`];
  return { prefix, cli: [...prefix, ...CLI.map((word) => word === Deno.execPath() ? `${home}/deno` : word)] };
}

/** Declares a test for this user and, under root, for an ordinary one. `handOver` gives a project to that user. */
export function testAsEachUser(
  name: string,
  fn: (t: Deno.TestContext, handOver: (project: TempProject) => Promise<User>, isNobody: boolean) => Promise<void>,
  cannotRun = false,
): void {
  const ignore = cannotRun || !HAS_KERNEL_GUARD;
  Deno.test(name, { ignore }, (t) => fn(t, () => Promise.resolve({ prefix: [], cli: CLI }), false));
  Deno.test(`${name}, after dropping root`, { ignore: ignore || !CAN_DROP_ROOT }, (t) => fn(t, giveToNobody, true));
}
