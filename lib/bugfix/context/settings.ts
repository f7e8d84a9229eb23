import { resolve } from "node:path";
import { isFolder, isWithin } from "../../base/files.ts";
import { loadProject, type ProjectLocation } from "../../config/load.ts";
import { configSchema } from "../../config/schema.ts";
import type { Project } from "../../config/types.ts";
import { validate } from "../../input/validate.ts";
import { ConfigurationError } from "../model/errors.ts";
import { snakeCased } from "../model/snake_case.ts";
import type { Settings } from "../model/types.ts";

/** Loads a project, which needs no config file. Each of `overrides` beats the file, and those before it. */
export function projectWith(location: ProjectLocation, ...overrides: Settings[]): Project {
  if (!isFolder(location.cwd)) {
    throw new ConfigurationError(`${location.cwd} is not a folder`, "check the project root");
  }

  const project = loadProject({ ...location, optional: true });
  const table = Object.assign({}, ...[project.config.continuousBugFix, ...overrides].map(snakeCased));
  const { continuousBugFix } = validate(configSchema, { continuous_bug_fix: table }, { label: "settings" });

  // A test path that is typed narrows the search, not what the file says must still pass.
  const configured = project.config.continuousBugFix.testPath;
  const { testPath = "." } = continuousBugFix;
  if (configured && isWithin(resolve(project.repoRoot, testPath), resolve(project.repoRoot, configured))) {
    continuousBugFix.verifyPath ??= configured;
  }

  return { ...project, config: { ...project.config, continuousBugFix } };
}
