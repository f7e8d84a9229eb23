import { gitOverrides, privateEnv, TEST_VARIABLE } from "../isolation/environment.ts";
import { fenceOf, type Job, passedVariables } from "../model/job.ts";
import { xdgFolders } from "../process/derived_env.ts";
import { hostValues } from "../safety/launcher.ts";
import { pathsFor } from "../safety/shims.ts";
import type { LaneServices } from "./services.ts";

/** Errands that package managers run on the network unasked. Inside the fence each would be a breach. */
const NO_ERRANDS = {
  npm_config_update_notifier: "false",
  npm_config_audit: "false",
  PIP_DISABLE_PIP_VERSION_CHECK: "1",
};

function isolatedEnv({ setup, sharedEnv }: LaneServices, job: Job): Record<string, string> {
  const forFence = fenceOf(job, setup).mode === "off" ? {} : NO_ERRANDS;
  const env: Record<string, string> = { ...sharedEnv, ...forFence, ...privateEnv(job.folder), ...setup.config.env.set };

  for (const [name, value] of Object.entries(hostValues(passedVariables(job, setup)))) {
    // A variable that the host lacks keeps its isolated value: unsetting HOME would undo the isolation.
    if (value !== false) env[name] = value;
  }

  // For a test that asks for the real HOME, the private XDG folders would hide the user's settings below it.
  if (job.kind === "test" && job.meta.hostEnv?.includes("HOME")) {
    for (const [name, folder] of Object.entries(xdgFolders(privateEnv(job.folder).HOME))) {
      if (env[name] === folder) delete env[name];
    }
  }

  return passedVariables(job, setup).includes("HOME") ? { ...gitOverrides(), ...env } : env;
}

/** The environment in which a job's commands start. */
export function jobEnv(lane: LaneServices, job: Job): Record<string, string> {
  const env = job.kind === "command" && job.env ? { ...job.env } : isolatedEnv(lane, job);
  Object.assign(env, lane.marks);

  if (lane.pathAdditions) {
    env[TEST_VARIABLE] = job.name;
    env.PATH = pathsFor(env.PATH ?? "", lane.pathAdditions).guarded;
  }
  return env;
}
