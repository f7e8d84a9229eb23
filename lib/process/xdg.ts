const FOLDERS: Readonly<Record<string, string>> = {
  XDG_CONFIG_HOME: ".config",
  XDG_CACHE_HOME: ".cache",
  XDG_DATA_HOME: ".local/share",
  XDG_STATE_HOME: ".local/state",
};

/** `$XDG_CACHE_HOME` or `${XDG_CACHE_HOME}`, but not one with a default. */
const BARE_USE = /\$(XDG_\w+_HOME)\b|\$\{(XDG_\w+_HOME)\}/g;

/**
 * Sets the XDG folders that a command line expands with no default, to their usual places below its HOME.
 * They are unset otherwise, and `rm -r $XDG_CACHE_HOME/*` must never come to mean `/*`.
 */
export function supplyXdgFolders(argv: readonly string[], env: Record<string, string>): void {
  for (const [, bare, braced] of argv.join("\n").matchAll(BARE_USE)) {
    const name = bare ?? braced;
    if (env.HOME && name in FOLDERS) env[name] ??= `${env.HOME}/${FOLDERS[name]}`;
  }
}
