// Variables that outrank HOME and LANG. Scripts rely on them, so they are there, but they follow what a test sets.
import { hostEnv } from "../base/host_env.ts";

type Env = Record<string, string>;

const XDG_FOLDERS: Readonly<Env> = {
  XDG_CONFIG_HOME: ".config",
  XDG_CACHE_HOME: ".cache",
  XDG_DATA_HOME: ".local/share",
  XDG_STATE_HOME: ".local/state",
};

/** `$LC_ALL` or `${LC_ALL}`, but not one with a default. */
const READS_LC_ALL = /\$LC_ALL\b|\$\{LC_ALL\}/;
const ASSIGNS_HOME = /\bHOME=/;

/** XDG's folders, at their usual places below a home. */
export function xdgFolders(home: string): Env {
  return Object.fromEntries(Object.entries(XDG_FOLDERS).map(([name, folder]) => [name, `${home}/${folder}`]));
}

/**
 * After `changes` were made to `env`, moves the XDG folders that lay below `formerHome` to the new HOME. They never
 * become empty, nor move to the user's real home: a test's script may well run `rm -r "$XDG_CACHE_HOME/"*`.
 */
export function followHome(env: Env, formerHome: string | undefined, changes: object): void {
  const home = env.HOME;
  if (!home || home === formerHome || home === hostEnv().HOME) return;

  for (const [name, folder] of Object.entries(XDG_FOLDERS)) {
    const isDefault = !(name in changes) && env[name] === `${formerHome}/${folder}`;
    if (isDefault) env[name] = `${home}/${folder}`;
  }
}

/** Gives LC_ALL the value of LANG for a command line that reads it. For all others it would overrule their LANG. */
export function supplyLocale(argv: readonly string[], env: Env, changes: object = {}): void {
  const hasOwnChoice = "LC_ALL" in changes || Object.keys(env).some((name) => name.startsWith("LC_"));
  if (env.LANG && !hasOwnChoice && argv.some((word) => READS_LC_ALL.test(word))) env.LC_ALL = env.LANG;
}

/**
 * A script that assigns HOME gets only those of the usual XDG folders that it names. The others would go on pointing
 * at the old home, and a tool would obey them.
 */
export function yieldToScript(script: string, env: Env, changes: object): void {
  if (!ASSIGNS_HOME.test(script)) return;

  for (const [name, folder] of Object.entries(xdgFolders(env.HOME))) {
    if (!(name in changes) && env[name] === folder && !script.includes(name)) delete env[name];
  }
}
