import { resolve } from "node:path";
import { format } from "node:util";
import { type AgentProbe, assertNoAgent, checkProbe, probeDeadline } from "../safety/probes.ts";
import { runChecked, type Runner } from "../safety/runner.ts";
import { runnerCommand } from "./job.ts";
import { observeCommand } from "./observe.ts";
import { Skipped } from "./record.ts";
import { guardHiddenState, TargetSession } from "./session.ts";
import type { Stage } from "./stage.ts";
import type { Context } from "./types.ts";

function runnerFor(stage: Stage): Runner {
  return {
    async run(argv, options = {}) {
      guardHiddenState(stage, options?.stdin);
      stage.record.unset.check(argv);
      const result = await runChecked(stage.launcher, argv, options, (command) => observeCommand(stage, command));
      // The plan's code must not go on with the result of a command that was ended under it.
      if (stage.isAborted && stage.phase !== "cleanup") await new Promise(() => {});
      return result;
    },
  };
}

/** Registers a probe for teardown, here and with the coordinator. */
export function watchAgents(stage: Stage, probe: AgentProbe): void {
  const { record } = stage;
  record.estate.probes.push(probe);
  record.saveEstate();
  stage.cleanups.push({
    origin: "an agent probe",
    seconds: probeDeadline(probe),
    async run() {
      try {
        await assertNoAgent(runnerFor(stage), probe);
      } finally {
        record.estate.probes.splice(record.estate.probes.indexOf(probe), 1);
      }
    },
  });
}

function addCleanup(stage: Stage, fn: () => unknown): void {
  if (typeof fn !== "function") throw new TypeError("ctx.cleanup takes a function, as in ctx.cleanup(() => stop())");
  const { record } = stage;
  record.estate.cleanupFunctions++;
  record.saveEstate();
  stage.cleanups.push({
    origin: "a cleanup function",
    seconds: stage.host.setup.config.suite.cleanupTimeoutSeconds,
    run() {
      record.estate.cleanupFunctions--;
      record.saveEstate();
      return fn();
    },
  });
}

/** The `ctx` of one execution. Its data are copies, so that changing them cannot reach a later test. */
export function createContext(stage: Stage): Context {
  const { job, record } = stage;
  const { setup } = stage.host;
  let config: Context["config"] | undefined;
  const target = job.target && { name: job.target.name, cmd: [...job.target.cmd] };
  const context = record.unset.watch({
    repoRoot: setup.repoRoot,
    scratch: stage.scratch,
    runId: setup.runId,
    issueId: setup.config.suite.issueId!,
    patchesDir: resolve(setup.repoRoot, setup.config.suite.patchesDir),
    runnerCmd: runnerCommand(setup),
    get config() {
      return config ??= structuredClone(setup.config);
    },
    guardMode: stage.host.hasKernelGuard ? "kernel" : "portable",
    vars: {},
    target: target!,
    runner: runnerFor(stage),
    log: (...values) => stage.print(format(...values)),
    cleanup: (fn) => addCleanup(stage, fn),
    skip(reason) {
      // Skipping from a cleanup function would hide a test that has already run.
      if (stage.phase === "plan") record.extras.skipReason = stage.hide(String(reason || "skipped by the test"));
      throw new Skipped();
    },
    watchAgents: (probe) => watchAgents(stage, checkProbe(probe)),
    session: () => new TargetSession(stage),
  });
  const useTarget = (): typeof target => {
    record.extras.usedTarget = true;
    return target;
  };
  return target ? Object.defineProperty(context, "target", { get: useTarget }) : context;
}
