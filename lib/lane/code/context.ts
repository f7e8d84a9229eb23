import { resolve } from "node:path";
import { format } from "node:util";
import { runnerCommand } from "../../model/job.ts";
import type { Context } from "../../model/types.ts";
import { type AgentProbe, assertNoAgent, checkProbe, probeDeadline } from "../../safety/probes.ts";
import { runChecked, type Runner } from "../../safety/runner.ts";
import { watchResult } from "../../steps/checks/late_output.ts";
import { observeCommand } from "../../steps/checks/observe.ts";
import { Skipped } from "../../steps/record.ts";
import { guardHiddenState } from "../../steps/session/hidden_state.ts";
import { TargetSession } from "../../steps/session/target_session.ts";
import type { RunningJob } from "../running_job.ts";
import type { UnsetFields } from "./unset.ts";

function runnerFor(running: RunningJob, unset?: UnsetFields): Runner {
  return {
    async run(argv, options = {}) {
      guardHiddenState(running, options?.stdin);
      unset?.check(argv);
      const result = await runChecked(running.launcher, argv, options, (command, result) => {
        observeCommand(running, command);
        watchResult(running, command, result);
      });
      // The plan's code must not go on with the result of a command that was ended under it.
      if (running.isAborted && running.phase !== "cleanup") await new Promise(() => {});
      return result;
    },
  };
}

/** Registers a probe for teardown, here and with the coordinator. */
export function watchAgents(running: RunningJob, probe: AgentProbe): void {
  const { record } = running;
  record.teardown.probes.push(probe);
  record.saveTeardownState();
  running.cleanups.push({
    origin: "an agent probe",
    seconds: probeDeadline(probe),
    async run() {
      try {
        await assertNoAgent(runnerFor(running), probe);
      } finally {
        record.teardown.probes.splice(record.teardown.probes.indexOf(probe), 1);
      }
    },
  });
}

function addCleanup(running: RunningJob, fn: () => unknown): void {
  if (typeof fn !== "function") throw new TypeError("ctx.cleanup takes a function, as in ctx.cleanup(() => stop())");
  const { record } = running;
  record.teardown.cleanupFunctions++;
  record.saveTeardownState();
  running.cleanups.push({
    origin: "a cleanup function",
    isTestCode: true,
    seconds: running.lane.setup.config.suite.cleanupTimeoutSeconds,
    run() {
      record.teardown.cleanupFunctions--;
      record.saveTeardownState();
      return fn();
    },
  });
}

/** The `ctx` of one execution. Its data are copies, so that changing them cannot reach a later test. */
export function createContext(running: RunningJob, unset: UnsetFields): Context {
  const { record } = running;
  const { setup } = running.lane;
  let config: Context["config"] | undefined;
  const target = running.target && { name: running.target.name, cmd: [...running.target.cmd] };
  const context = unset.watch({
    repoRoot: setup.repoRoot,
    scratch: running.scratch,
    home: running.values.get("home"),
    tmp: running.values.get("tmp"),
    get port() {
      return Number(running.values.get("port"));
    },
    servers: Object.fromEntries(
      [...running.servers].map(([name, { port }]) => [name, { url: running.values.get(`${name}.url`), port }]),
    ),
    captured: running.values.captured,
    runId: setup.runId,
    issueId: setup.config.suite.issueId!,
    patchesDir: resolve(setup.repoRoot, setup.config.suite.patchesDir),
    runnerCmd: runnerCommand(setup),
    get config() {
      return config ??= structuredClone(setup.config);
    },
    guardMode: running.lane.hasKernelGuard ? "kernel" : "portable",
    vars: {},
    target: target!,
    runner: runnerFor(running, unset),
    log: (...values) => running.print(format(...values)),
    cleanup: (fn) => addCleanup(running, fn),
    skip(reason) {
      // Skipping from a cleanup function would hide a test that has already run.
      if (running.phase === "plan") record.extras.skipReason = running.hide(String(reason || "skipped by the test"));
      throw new Skipped();
    },
    watchAgents: (probe) => watchAgents(running, checkProbe(probe)),
    session: () => new TargetSession(running),
  });
  const useTarget = (): typeof target => {
    record.extras.usedTarget = true;
    return target;
  };
  return target ? Object.defineProperty(context, "target", { get: useTarget }) : context;
}
