import { dirname, join } from "node:path";
import { isFolder } from "../base/files.ts";
import { hostEnv } from "../base/host_env.ts";
import { DEFAULT_PATH } from "../process/find_program.ts";

/** Set in every test, to its name. It is also how badguys knows that it was started from inside one. */
export const TEST_VARIABLE = "BADGUYS_TEST";

/** Version managers find their toolchains through HOME, unless told. CARGO_HOME is left out: it holds a token. */
const TOOLCHAIN_HOMES: Readonly<Record<string, string>> = {
  PYENV_ROOT: ".pyenv",
  RBENV_ROOT: ".rbenv",
  RUSTUP_HOME: ".rustup",
  NVM_DIR: ".nvm",
  VOLTA_HOME: ".volta",
  ASDF_DATA_DIR: ".asdf",
  MISE_DATA_DIR: ".local/share/mise",
};
const TOOLCHAIN_CHOICES = ["PYENV_VERSION", "RBENV_VERSION", "RUSTUP_TOOLCHAIN", "JAVA_HOME", "GOROOT"];

/** Maintenance would leave git processes running after a test. */
const GIT_SETTINGS = [["gc", "auto", "0"], ["maintenance", "auto", "false"], ["receive", "autogc", "false"]];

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
  for (const [name, folder] of Object.entries(TOOLCHAIN_HOMES)) {
    if (host[name]) env[name] = host[name];
    else if (isFolder(join(home, folder))) env[name] = join(home, folder);
  }
  for (const name of TOOLCHAIN_CHOICES) if (host[name]) env[name] = host[name];
  const cache = host.XDG_CACHE_HOME || join(home, Deno.build.os === "darwin" ? "Library/Caches" : ".cache");
  return { ...env, DENO_DIR: host.DENO_DIR || join(cache, "deno"), DENO_NO_UPDATE_CHECK: "1" };
}

function gitEnv(laneDir: string, repoRoot: string): Record<string, string> {
  const file = join(laneDir, "gitconfig");
  const sections = GIT_SETTINGS.map(([section, key, value]) => `[${section}]\n${key} = ${value}\n`);
  // The operator's own safe.directory is out of sight in a private HOME.
  Deno.writeTextFileSync(file, `${sections.join("")}[safe]\ndirectory = ${JSON.stringify(repoRoot)}\n`);
  // The settings are given twice. Only the file reaches the receiving end of a local push, and only the variables
  // outrank the operator's own config when a test asks for the real HOME.
  const env: Record<string, string> = { GIT_CONFIG_SYSTEM: file, GIT_CONFIG_COUNT: String(GIT_SETTINGS.length) };
  GIT_SETTINGS.forEach(([section, key, value], index) => {
    env[`GIT_CONFIG_KEY_${index}`] = `${section}.${key}`;
    env[`GIT_CONFIG_VALUE_${index}`] = value;
  });
  for (const role of ["AUTHOR", "COMMITTER"]) {
    env[`GIT_${role}_NAME`] = "badguys";
    env[`GIT_${role}_EMAIL`] = "badguys@example.invalid";
  }
  // The temporary folder may itself lie in a repository, which git in an empty scratch must not find.
  return { ...env, GIT_TERMINAL_PROMPT: "0", GIT_CEILING_DIRECTORIES: dirname(laneDir) };
}

/** The part of the environment that all tests of a lane share. It is built from nothing. */
export function sharedEnv(laneDir: string, repoRoot: string): Record<string, string> {
  const locale = Deno.build.os === "darwin" ? "en_US.UTF-8" : "C.UTF-8";
  return { PATH: hostPath(), LANG: locale, LC_ALL: locale, TZ: "UTC", ...gitEnv(laneDir, repoRoot), ...toolchainEnv() };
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
    XDG_CONFIG_HOME: `${home}/.config`,
    XDG_CACHE_HOME: `${home}/.cache`,
    XDG_DATA_HOME: `${home}/.local/share`,
    XDG_STATE_HOME: `${home}/.local/state`,
  };
}
