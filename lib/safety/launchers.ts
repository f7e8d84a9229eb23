// The programs that run other programs, and how their arguments lead up to what they run.

/** How an interpreter's or a wrapper's arguments lead up to what it runs. */
export interface Grammar {
  /** A `script` is a file. A `command` is looked for on PATH. A `package` is found elsewhere, so no stub stands in. */
  kind: "script" | "command" | "package";
  /** Flags whose value is the next argument. */
  flagsWithValue?: string;
  /** Flags that take none. With this list, a flag that is on neither is read both ways. */
  switches?: RegExp;
  /** Flags whose value is a command line. */
  flagsWithLine?: string;
  /** Flags after which nothing is run by name: inline code, a syntax check, a lookup. */
  runsNothing?: RegExp;
  /** Words that may, or with `needsVerb` must, come before the target. */
  verbs?: string;
  /** Words that may come before a verb, as `tool` does in `uv tool run`. */
  groups?: string;
  needsVerb?: boolean;
  /** How many other arguments come before it. */
  operands?: number;
}

export const SHELL: Grammar = {
  kind: "script",
  flagsWithValue: "-o +o -O +O --rcfile --init-file",
  runsNothing: /^-[a-z]*[ns]/,
};

export const PYTHON: Grammar = {
  kind: "script",
  flagsWithValue: "-W -X --check-hash-based-pycs",
  runsNothing: /^-[A-Za-z]*c$/,
};

const NODE: Grammar = {
  kind: "script",
  flagsWithValue: "-r --require --import --loader --experimental-loader -C --conditions --env-file --title " +
    "--env-file-if-exists --disable-warning --input-type --inspect-port --redirect-warnings --watch-path " +
    "--unhandled-rejections --dns-result-order --icu-data-dir --openssl-config --cwd --tsconfig",
  runsNothing: /^(?:-[epc]|-pe|--eval|--print|--check|--test)(?:=|$)/,
};

const PLAIN: Grammar = { kind: "command" };

const FETCHER: Grammar = {
  kind: "package",
  flagsWithValue: "-p --package --from --with --python --spec",
  flagsWithLine: "--call",
  switches:
    /^(?:--?|-[yqsv]+|--(?:no(?:-.*)?|yes|quiet|silent|verbose|bun|frozen|locked|isolated|(?:prefer-)?offline))$/,
};

const RUNNER: Grammar = { ...FETCHER, verbs: "run", needsVerb: true };
const NPX: Grammar = { ...FETCHER, flagsWithLine: "-c --call" };
const CONDA: Grammar = { ...RUNNER, flagsWithValue: "-n --name -p --prefix --cwd" };

export const GRAMMARS: Readonly<Record<string, Grammar>> = {
  sh: SHELL,
  bash: SHELL,
  dash: SHELL,
  ash: SHELL,
  ksh: SHELL,
  zsh: SHELL,
  fish: SHELL,
  node: NODE,
  nodejs: NODE,
  tsx: NODE,
  bun: { ...NODE, verbs: "run x" },
  deno: {
    kind: "script",
    flagsWithValue: "-c --config --import-map --cert --seed -L --log-level --ext --location --preload",
    verbs: "run x",
  },
  python: PYTHON,
  pypy: PYTHON,
  ruby: { kind: "script", flagsWithValue: "-I -r -C", runsNothing: /^-[a-z]*[ec]$/ },
  perl: { kind: "script", flagsWithValue: "-I", runsNothing: /^-[a-z]*[eEc]$/ },
  php: { kind: "script", flagsWithValue: "-d -c", runsNothing: /^-[rl]$/ },
  "ld-linux": {
    kind: "script",
    flagsWithValue: "--library-path --preload --argv0",
    runsNothing: /^--(?:list|verify)$/,
  },

  env: { kind: "command", flagsWithValue: "-u --unset -C --chdir -a --argv0", flagsWithLine: "-S --split-string" },
  exec: { kind: "command", flagsWithValue: "-a" },
  command: { kind: "command", runsNothing: /^-[vV]$/ },
  nohup: PLAIN,
  setsid: PLAIN,
  busybox: PLAIN,
  unbuffer: PLAIN,
  chronic: PLAIN,
  caffeinate: { kind: "command", flagsWithValue: "-t -w" },
  time: { kind: "command", flagsWithValue: "-f -o --format --output" },
  nice: { kind: "command", flagsWithValue: "-n --adjustment" },
  ionice: { kind: "command", flagsWithValue: "-c -n --class --classdata" },
  taskset: { kind: "command", operands: 1 },
  flock: { kind: "command", flagsWithValue: "-w -E --timeout", flagsWithLine: "-c --command", operands: 1 },
  stdbuf: { kind: "command", flagsWithValue: "-i -o -e" },
  timeout: { kind: "command", flagsWithValue: "-s --signal -k --kill-after", operands: 1 },
  xargs: { kind: "command", flagsWithValue: "-a -d -E -I -L -n -P -s", runsNothing: /^(?:-r|--no-run-if-empty)$/ },

  sudo: { kind: "package", flagsWithValue: "-u -g -C -D -h -p -R -T -U --user --group --chdir" },
  doas: { kind: "package", flagsWithValue: "-u -C" },
  npx: NPX,
  pnpx: FETCHER,
  bunx: FETCHER,
  uvx: FETCHER,
  corepack: FETCHER,
  npm: { ...NPX, verbs: "exec x", needsVerb: true },
  // These two also run a package's program with no verb at all.
  pnpm: { ...FETCHER, verbs: "dlx exec run" },
  yarn: { ...FETCHER, verbs: "dlx exec run" },
  uv: { ...RUNNER, groups: "tool" },
  pipx: RUNNER,
  poetry: RUNNER,
  pipenv: RUNNER,
  pdm: RUNNER,
  hatch: RUNNER,
  volta: RUNNER,
  conda: CONDA,
  mamba: CONDA,
  micromamba: CONDA,
  asdf: { ...RUNNER, verbs: "exec" },
  pyenv: { ...RUNNER, verbs: "exec" },
};
