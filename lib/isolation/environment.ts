import { dirname, join } from "node:path";
import { isFolder, isWithin } from "../base/files.ts";
import { hostEnv } from "../base/host_env.ts";
import { gitTopLevel } from "../config/repo_root.ts";
import { xdgFolders } from "../process/derived_env.ts";
import { DEFAULT_PATH, findProgram } from "../process/find_program.ts";

/** Set in every test, to its name. It is also how badguys knows that it was started from inside one. */
export const TEST_VARIABLE = "BADGUYS_TEST";

/**
 * The version managers whose shims cannot run without the real home, with the variable and the default for that home.
 * Those of pyenv and rbenv carry their own, and nvm has none. CARGO_HOME is left out: it holds a token.
 */
const TOOLCHAIN_HOMES: readonly [program: string, variable: string, folder: string][] = [
  ["rustup", "RUSTUP_HOME", ".rustup"],
  ["volta", "VOLTA_HOME", ".volta"],
  ["asdf", "ASDF_DATA_DIR", ".asdf"],
  ["mise", "MISE_DATA_DIR", ".local/share/mise"],
];
const TOOLCHAIN_CHOICES = ["PYENV_VERSION", "RBENV_VERSION", "RUSTUP_TOOLCHAIN", "JAVA_HOME", "GOROOT"];

/** Maintenance would leave git processes running after a test. */
const GIT_SETTINGS = [["gc", "auto", "0"], ["maintenance", "auto", "false"], ["receive", "autogc", "false"]];
const EMAIL = "badguys@example.invalid";
const GIT_IDENTITY = [["user", "name", "badguys"], ["user", "email", EMAIL]];

/** The host's PATH. The `deno` that runs badguys comes last, for machines that have it only through npx. */
export function hostPath(): string {
  const path = hostEnv().PATH ?? DEFAULT_PATH;
  const denoFolder = dirname(Deno.execPath());
  return Deno.build.standalone || path.split(":").includes(denoFolder) ? path : `${path}:${denoFolder}`;
}

function toolchainEnv(): Record<string, string> {
  const host = hostEnv();
  const home = host.HOME ?? "/";
  const env: Record<string, string> = {};
  const path = hostPath();
  for (const [program, variable, usualFolder] of TOOLCHAIN_HOMES) {
    const folder = host[variable] || join(home, usualFolder);
    if (!isFolder(folder)) continue;
    const isInUse = path.split(":").some((entry) => isWithin(entry, folder)) || findProgram(program, path, "/");
    if (isInUse) env[variable] = folder;
  }
  for (const name of TOOLCHAIN_CHOICES) if (host[name]) env[name] = host[name];
  const cache = host.XDG_CACHE_HOME || join(home, Deno.build.os === "darwin" ? "Library/Caches" : ".cache");
  return { ...env, DENO_DIR: host.DENO_DIR || join(cache, "deno"), DENO_NO_UPDATE_CHECK: "1" };
}

/** Git's settings go in its system file, which every other config outranks, so that a test's own win. */
function gitEnv(laneDir: string, repoRoot: string): Record<string, string> {
  // The operator's own safe.directory is out of sight in a private HOME. Git wants the top of the work tree there.
  const workTree = gitTopLevel(repoRoot) ?? repoRoot;
  const settings = [...GIT_SETTINGS, ...GIT_IDENTITY, ["safe", "directory", JSON.stringify(workTree)]];
  const file = join(laneDir, "gitconfig");
  Deno.writeTextFileSync(file, settings.map(([section, key, value]) => `[${section}]\n${key} = ${value}\n`).join(""));

  return {
    GIT_CONFIG_SYSTEM: file,
    // Git's last resort, for a tool that switches the system file off.
    EMAIL,
    GIT_TERMINAL_PROMPT: "0",
    // The temporary folder may itself lie in a repository, which git in an empty scratch must not find.
    GIT_CEILING_DIRECTORIES: dirname(laneDir),
  };
}

/** For a test that has the real HOME: git's settings once more, in a form that outranks the operator's config. */
export function gitOverrides(): Record<string, string> {
  const env: Record<string, string> = { GIT_CONFIG_COUNT: String(GIT_SETTINGS.length) };
  GIT_SETTINGS.forEach(([section, key, value], index) => {
    env[`GIT_CONFIG_KEY_${index}`] = `${section}.${key}`;
    env[`GIT_CONFIG_VALUE_${index}`] = value;
  });
  return env;
}

/** The part of the environment that all tests of a lane share. It is built from nothing. */
export function sharedEnv(laneDir: string, repoRoot: string): Record<string, string> {
  const locale = Deno.build.os === "darwin" ? "en_US.UTF-8" : "C.UTF-8";
  return { PATH: hostPath(), LANG: locale, TZ: "UTC", ...gitEnv(laneDir, repoRoot), ...toolchainEnv() };
}

/** The part that points into one test's own folder. */
export function privateEnv(folder: string): Record<string, string> {
  const home = `${folder}/home`;
  const tmp = `${folder}/tmp`;
  return {
    HOME: home,
    TMPDIR: tmp,
    TMUX_TMPDIR: tmp,
    XDG_RUNTIME_DIR: tmp,
    ...xdgFolders(home),
  };
}
