// What surrounds a test's steps: its files, servers, variables and privileges.
import { dirname, resolve } from "node:path";
import { Refusal } from "../base/errors.ts";
import { entryAt, isFolder } from "../base/files.ts";
import { privateEnv } from "../isolation/environment.ts";
import { copyFixture } from "../isolation/fixture.ts";
import { plantSeed } from "../isolation/seed.ts";
import type { TestJob } from "../model/job.ts";
import { fillMarks, markKnown, unpackPatterns } from "../model/late_values.ts";
import type { Scene } from "../model/scene_types.ts";
import type { TestMeta } from "../model/types.ts";
import { followHome } from "../process/derived_env.ts";
import { DEFAULT_PATH } from "../process/find_program.ts";
import { dropOverrides } from "../process/linux/privileges.ts";
import { pathsFor } from "../safety/shims.ts";
import type { RunningJob } from "./running_job.ts";

/** What `once` steps left, and over it the fixtures that they have not seen, outermost first. */
export function copyFiles({ scratch, values }: RunningJob, { seed, setups = [], meta, file, folder }: TestJob): void {
  if (seed) {
    plantSeed(seed, folder);
    for (const [name, value] of Object.entries(seed.captured)) {
      values.captured[name] = value.replaceAll(seed.madeIn, () => folder);
    }
  }

  for (const { fixture } of setups.slice(seed?.setupCount)) {
    if (fixture !== undefined) copyFixture(fixture, scratch);
  }
  if (meta.fixture !== undefined) copyFixture(resolve(dirname(file), meta.fixture), scratch);
}

/** Gives running servers new answers, of which none is used up. */
export function scriptServers({ servers, values }: RunningJob, scripts: TestMeta["servers"]): void {
  for (const [name, answers] of Object.entries(unpackPatterns(scripts) ?? {})) {
    servers.get(name)!.script(values.fill(answers));
  }
}

/** All start at once, since any step or variable may name them. Each has the answers of its outermost file at first. */
async function startServers(running: RunningJob): Promise<void> {
  const { job, meta, values, record, servers, lane } = running;
  const setups = job.kind === "test" ? job.setups ?? [] : [];
  const scripts = [...setups, meta].reduceRight<TestMeta["servers"]>((all, one) => ({ ...all, ...one.servers }), {});
  const names = Object.keys(scripts!);
  if (names.length === 0) return;

  const { Server } = await import("../steps/scene/server.ts");
  // The test may have been cut short, and torn down, while that loaded.
  if (running.isAborted) return;

  for (const name of names) {
    const server = new Server(name, lane.laneDir, {
      onNote: (text) => record.note(text),
      onProblem: (problem) => record.add(problem),
    });
    servers.set(name, server);
    values.addServer(name, server.port);
  }
  scriptServers(running, scripts);
}

/** Keeps the calls and requests of `before` steps from passing for the test's own. */
export async function forgetCalls({ stubs, servers }: RunningJob): Promise<void> {
  stubs.forgetCalls();
  for (const server of servers.values()) await server.forgetRequests();
}

/** Fills in the placeholders of `[env] set`. Other braces stay, since they may be meant for a tool. */
function fillConfiguredEnv({ env, values, lane, file }: RunningJob): void {
  const { repoRoot, config } = lane.setup;
  const places: Record<string, string | undefined> = {
    repo_root: repoRoot,
    test_dir: file && dirname(file),
    issue_id: config.suite.issueId,
  };

  for (const [name, written] of Object.entries(config.env.set)) {
    // A variable that was passed from the host holds the host's text.
    if (!written.includes("{{") || !env[name]?.includes(written)) continue;
    const marked = markKnown(env[name], (key) => values.has(key) || typeof places[key] === "string");
    env[name] = fillMarks(marked, (key) => values.has(key) ? values.get(key) : places[key]!);
  }
}

/** If the folder was meant to be beside the test, the real program would quietly run in place of the test's. */
function pathFolder(running: RunningJob, written: string): string {
  const folder = running.resolve(written);
  if (entryAt(folder) || !isFolder(resolve(dirname(running.file!), written))) return folder;
  throw new Refusal(
    `path: there is no ${written} in the working folder, but there is one beside the test`,
    `write "{{test_dir}}/${written}" for that one, or "{{scratch}}/${written}" for one that a step makes`,
  );
}

/** Adds the variables and folders of a test, or of its plan, to those of all its commands. */
export function applyEnv(running: RunningJob, { env: written, path }: Scene): void {
  if (!written && !path) return;
  const { env, values, lane } = running;

  const formerHome = env.HOME;
  for (const [name, value] of Object.entries(values.fill({ env: written }).env ?? {})) {
    if (value === false) delete env[name];
    else env[name] = value;
  }
  followHome(env, formerHome, written ?? {});

  const folders = values.fill(path ?? []).map((folder) => pathFolder(running, folder));
  env.PATH = [...folders, env.PATH ?? DEFAULT_PATH].join(":");
  if (lane.pathAdditions) env.PATH = pathsFor(env.PATH, lane.pathAdditions).guarded;
}

/** Starts a job's servers, and gives its commands their variables and privileges. */
export async function setScene(running: RunningJob): Promise<void> {
  const { meta, lane, job } = running;
  await startServers(running);
  if (running.isAborted || (job.kind === "command" && job.env)) return;

  fillConfiguredEnv(running);
  followHome(running.env, privateEnv(job.folder).HOME, lane.setup.config.env.set);
  applyEnv(running, meta);
  if (meta.unprivileged ?? lane.setup.config.suite.unprivileged) running.restorePrivileges = dropOverrides();
}

/** Ends what `setScene` started, once all the test's processes have ended. */
export async function clearScene(running: RunningJob): Promise<void> {
  for (const server of running.servers.values()) await server.close();
  running.stubs.close();
  running.values.release();
}
