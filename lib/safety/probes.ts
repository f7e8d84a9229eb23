import { hasSubset, isTable } from "../base/data.ts";
import { messageOf } from "../base/errors.ts";
import { attempt } from "../base/files.ts";
import { TestFailure } from "../base/problem.ts";
import { clip, count, quote, shellLine } from "../base/text.ts";
import { now, sleep } from "../base/time.ts";
import { TYPESCRIPT } from "../input/schema.ts";
import { validate } from "../input/validate.ts";
import type { Runner, RunResult } from "./runner.ts";
import { probeSchema } from "./schema.ts";

/** How to find and stop agents that a daemon outside the test's process tree may have started for it. */
export interface AgentProbe {
  /** Prints the agents, as a JSON array or one a line. */
  status: readonly string[];
  /** Stops them. */
  stop: readonly string[];
  /** Only the JSON entries with these fields are agents. */
  where?: Readonly<Record<string, unknown>>;
  /** Further commands that each print one JSON object, which is an agent if it has the fields of `where`. */
  singleAgents?: readonly { status: readonly string[]; where: Readonly<Record<string, unknown>> }[];
  /** Where the commands run. */
  cwd?: string;
  /** Variables that the commands get from the host. */
  hostEnv?: readonly string[];
  /** How long the agents get to go; 10 by default. */
  waitSeconds?: number;
}

const DEFAULT_WAIT_SECONDS = 10;
const COMMAND_TIMEOUT_SECONDS = 10;
const STARTS_LIKE_JSON = /^(?:\{|\[\s*(?:[{"]|$))/;

/** Checks a probe that came from test code. */
export function checkProbe(probe: unknown): AgentProbe {
  return validate(probeSchema(TYPESCRIPT), probe, { label: "agent probe" });
}

/** The longest that `assertNoAgent` can take: two rounds of status commands and a stop, around the wait. */
export function probeDeadline(probe: AgentProbe): number {
  return (probe.waitSeconds ?? DEFAULT_WAIT_SECONDS) +
    (4 + 2 * (probe.singleAgents?.length ?? 0)) * COMMAND_TIMEOUT_SECONDS;
}

/** Whether an entry has this field, with a value of the wanted shape at every depth. */
function hasFieldLike(entry: unknown, [key, wanted]: [string, unknown]): boolean {
  if (!isTable(entry) || !(key in entry)) return false;
  const value = entry[key];
  if (value === null || wanted === null) return true;
  if (isTable(wanted)) return isTable(value) && Object.entries(wanted).every((field) => hasFieldLike(value, field));
  return typeof value === typeof wanted && Array.isArray(value) === Array.isArray(wanted);
}

/** The agents in a status command's result, or the reason why it cannot be trusted. */
function readAgents({ code, signal, stdout, stderr }: RunResult, where: AgentProbe["where"]): string[] | string {
  if (code !== 0) return signal ? `it was killed by ${signal}` : `it exited with code ${code}`;

  const text = stdout.trim();
  const parsed: unknown = attempt(() => JSON.parse(text));
  let agents: string[];
  if (Array.isArray(parsed)) {
    // A field that was renamed, or is now a string, would match nothing and so hide every agent.
    const absent = Object.entries(where ?? {}).find((field) => !parsed.some((entry) => hasFieldLike(entry, field)));
    if (parsed.length > 0 && absent) return `no entry has a field "${absent[0]}" like the one that \`where\` asks for`;
    agents = parsed.filter((entry) => !where || hasSubset(entry, where)).map((entry) => quote(entry));
  } else if (where || STARTS_LIKE_JSON.test(text)) {
    return "its output is not a JSON array";
  } else {
    agents = text.split("\n").map((line) => line.trim()).filter(Boolean);
  }

  // Some tools answer a failed listing with a warning, an empty list and exit code 0.
  return agents.length === 0 && stderr.trim() !== "" ? "it listed none, but warned on stderr" : agents;
}

function runProbeCommand(runner: Runner, probe: AgentProbe, argv: readonly string[]): Promise<RunResult> {
  return runner.run(argv, { cwd: probe.cwd, hostEnv: probe.hostEnv, timeoutSeconds: COMMAND_TIMEOUT_SECONDS });
}

async function listAgents(runner: Runner, probe: AgentProbe): Promise<string[]> {
  const agents = await askStatus(runner, probe);
  for (const single of probe.singleAgents ?? []) agents.push(...await askStatus(runner, { ...probe, ...single }, true));
  return agents;
}

async function askStatus(runner: Runner, probe: AgentProbe, isSingle = false): Promise<string[]> {
  let result: RunResult | undefined;
  let agents: string[] | string;
  try {
    result = await runProbeCommand(runner, probe, probe.status);
    const isObject = isSingle && result.stdout.trimStart().startsWith("{");
    agents = readAgents(isObject ? { ...result, stdout: `[${result.stdout}]` } : result, probe.where);
  } catch (error) {
    agents = error instanceof TestFailure ? error.problem.summary : messageOf(error);
  }
  if (typeof agents !== "string") return agents;
  throw new TestFailure({
    kind: "error",
    summary: `cannot tell whether agents are running: the status command failed: ${agents}`,
    command: shellLine(probe.status),
    stdout: clip(result?.stdout.trimEnd() ?? "", 2000),
    stderr: clip(result?.stderr.trimEnd() ?? "", 2000),
    fix: "look for stray agents by hand, then mend the probe's status command",
  });
}

/** Runs the stop command and waits. Returns what came of it, in words. */
async function stopAgents(runner: Runner, probe: AgentProbe): Promise<string> {
  const waitSeconds = probe.waitSeconds ?? DEFAULT_WAIT_SECONDS;
  const stop = `\`${shellLine(probe.stop)}\``;
  try {
    const { code, stderr } = await runProbeCommand(runner, probe, probe.stop);
    const ran = code === 0 ? `ran ${stop}` : `${stop} failed (${quote(stderr.trim())})`;
    const deadline = now() + waitSeconds;
    while (true) {
      const left = await listAgents(runner, probe);
      if (left.length === 0) return `${ran}; they are gone now`;
      if (now() >= deadline) return `${ran}; STILL RUNNING after ${waitSeconds}s, stop by hand: ${left.join(", ")}`;
      await sleep(0.2);
    }
  } catch (error) {
    return `they may be STILL RUNNING after ${stop}: ${messageOf(error).split("\n")[0]}`;
  }
}

/** Rejects if the probe finds agents, after trying to stop them, and also if it cannot tell. */
export async function assertNoAgent(runner: Runner, probe: AgentProbe): Promise<void> {
  const checked = checkProbe(probe);
  const agents = await listAgents(runner, checked);
  if (agents.length === 0) return;
  throw new TestFailure({
    kind: "leak",
    summary: `the test left ${count(agents.length, "agent")} running`,
    command: shellLine(checked.status),
    details: [...agents.slice(0, 20), await stopAgents(runner, checked)].join("\n"),
    fix: "find the step that started an agent; a test must not start any",
  });
}
