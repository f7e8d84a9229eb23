import { dirname, extname, join, resolve } from "node:path";
import { Refusal } from "../base/errors.ts";
import { attempt, displayPath, entryAt, isFile } from "../base/files.ts";
import { readTomlFile } from "../input/toml_file.ts";
import { validate } from "../input/validate.ts";
import { DEFAULT_CONFIGS, defaultConfigIn, findRepoRoot } from "./repo_root.ts";
import { configSchema } from "./schema.ts";
import type { Project } from "./types.ts";

/** Where to find a project. */
export interface ProjectLocation {
  /** The folder that the user is in. */
  cwd: string;
  /** `--config`, as typed. */
  configPath?: string;
  /** Use the defaults when there is no default config. A config that was named must still exist. */
  optional?: boolean;
}

function locateConfig({ cwd, configPath, optional }: ProjectLocation, repoRoot: string): string | undefined {
  if (configPath !== undefined) {
    const candidates = [...new Set([resolve(cwd, configPath), resolve(repoRoot, configPath)])];
    const found = candidates.find((path) => attempt(() => entryAt(path)));
    if (found) return found;
    throw new Refusal(`config not found: ${configPath}`, `check --config; tried ${candidates.join(" and ")}`);
  }
  const found = defaultConfigIn(repoRoot);
  if (found || optional) return found;
  throw new Refusal(
    `config not found: no ${DEFAULT_CONFIGS.join(" or ")} in ${repoRoot}`,
    "run `badguys init` to start a suite, or name a config with --config PATH",
  );
}

/** Makes the repo's own files in a command absolute, so that it also runs from a scratch folder. */
function anchorCommand(argv: readonly string[], repoRoot: string): string[] {
  return argv.map((word, index) => {
    const isPath = index === 0
      ? word.includes("/")
      : (word.includes("/") || extname(word) !== "") && isFile(resolve(repoRoot, word));
    return isPath ? resolve(repoRoot, word) : word;
  });
}

/** Finds, reads and checks the config. */
export function loadProject(location: ProjectLocation): Project {
  const repoRoot = findRepoRoot(location.cwd);
  const configPath = locateConfig(location, repoRoot);
  const label = configPath ? displayPath(configPath, repoRoot) : "config";
  const { data, text } = configPath ? readTomlFile(configPath, label) : { data: {}, text: "" };
  const config = validate(configSchema, data, { label, toml: text });
  config.suite.runnerCmd = anchorCommand(config.suite.runnerCmd, repoRoot);
  for (const target of Object.values(config.targets)) target.cmd = anchorCommand(target.cmd, repoRoot);
  const testsDir = resolve(repoRoot, config.suite.testsDir ?? join(configPath ? dirname(configPath) : "", "tests"));
  return { repoRoot, configPath, testsDir: attempt(() => Deno.realPathSync(testsDir)) ?? testsDir, config };
}
