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

/** Runs the suite behind another command, such as `unshare`. */
export async function reportUnder(project: TempProject, prefix: string[], env = {}): Promise<Report> {
  const ran = await start([...prefix, ...CLI, "--format", "json"], project.root, { env }).finished;
  assert.ok(ran.stdout.startsWith("{"), ran.output);
  const report = JSON.parse(ran.stdout);
  const test = (name) => report.tests.find((one) => one.name === name) ?? assert.fail(`no ${name}: ${ran.output}`);
  return { ...ran, ...report, test };
}

const AS_NOBODY = ["setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"];

/** Whether this is root, and can run badguys as an ordinary user too. */
export const CAN_DROP_ROOT = HAS_KERNEL_GUARD && Deno.uid() === 0 && has("setpriv") &&
  (await start([...AS_NOBODY, "sh", "-c", 'test -r "$1" && "$0" -v', CLI[0], CLI.at(-1)], "/").finished).code === 0;

/** Hands the project to `nobody`. Returns what to put before a command that is to run as that user. */
export async function giveToNobody(project: TempProject): Promise<string[]> {
  const home = join(project.root, "../home");
  await shell(project, "mkdir ../home; chown -R 65534:65534 ..");
  return [...AS_NOBODY, "env", `HOME=${home}`, `DENO_DIR=${home}/deno`];
}
