import { DEFAULT_PATH } from "../process/find_program.ts";
import { PROGRAM_OF_PACKAGE } from "./presets.ts";
import { programName } from "./rules.ts";

/** What an interpreter or a wrapper was asked to run. */
export interface InnerCommand {
  /** A `script` is a file. A `command` is looked for on PATH. A `package` is fetched, so no stub stands in for it. */
  kind: "script" | "command" | "package";
  argv: readonly string[];
  /** The PATH for the lookup, when the wrapper changes it. */
  searchPath?: string;
}

/** How an interpreter's or a wrapper's arguments lead up to what it runs. */
interface Grammar {
  kind: InnerCommand["kind"];
  /** Flags whose value is the next argument. */
  flagsWithValue?: string;
  /** Flags after which nothing is run by name: inline code, a syntax check, a lookup. */
  runsNothing?: RegExp;
  /** Words that may, or with `needsVerb` must, come before the target. */
  verbs?: string;
  needsVerb?: boolean;
  /** How many other arguments come before it. */
  operands?: number;
}

const SHELL: Grammar = {
  kind: "script",
  flagsWithValue: "-o +o -O +O --rcfile --init-file",
  runsNothing: /^-[a-z]*[ns]/,
};
const NODE: Grammar = {
  kind: "script",
  flagsWithValue: "-r --require --import --loader --experimental-loader -C --conditions --env-file --title",
  runsNothing: /^(?:-[epc]|-pe|--eval|--print|--check|--test)(?:=|$)/,
};
const PLAIN: Grammar = { kind: "command" };
const FETCHER: Grammar = { kind: "package", flagsWithValue: "-p --package --from --with --python --spec" };

const GRAMMARS: Readonly<Record<string, Grammar>> = {
  sh: SHELL,
  bash: SHELL,
  dash: SHELL,
  ash: SHELL,
  ksh: SHELL,
  zsh: SHELL,
  node: NODE,
  nodejs: NODE,
  tsx: NODE,
  bun: { ...NODE, verbs: "run x" },
  deno: {
    kind: "script",
    flagsWithValue: "-c --config --import-map --cert --seed -L --log-level --ext",
    verbs: "run x",
  },
  python: { kind: "script", flagsWithValue: "-W -X", runsNothing: /^-[A-Za-z]*c$/ },
  ruby: { kind: "script", flagsWithValue: "-I -r -C", runsNothing: /^-[a-z]*[ec]$/ },
  perl: { kind: "script", flagsWithValue: "-I", runsNothing: /^-[a-z]*[eEc]$/ },
  php: { kind: "script", flagsWithValue: "-d -c", runsNothing: /^-[rl]$/ },
  "ld-linux": {
    kind: "script",
    flagsWithValue: "--library-path --preload --argv0",
    runsNothing: /^--(?:list|verify)$/,
  },
  env: { kind: "command", flagsWithValue: "-u --unset -C --chdir" },
  exec: { kind: "command", flagsWithValue: "-a" },
  command: { kind: "command", runsNothing: /^-[vV]$/ },
  nohup: PLAIN,
  setsid: PLAIN,
  busybox: PLAIN,
  time: { kind: "command", flagsWithValue: "-f -o" },
  nice: { kind: "command", flagsWithValue: "-n" },
  stdbuf: { kind: "command", flagsWithValue: "-i -o -e" },
  timeout: { kind: "command", flagsWithValue: "-s --signal -k --kill-after", operands: 1 },
  xargs: { kind: "command", flagsWithValue: "-a -d -E -I -L -n -P -s", runsNothing: /^(?:-r|--no-run-if-empty)$/ },
  sudo: { kind: "package", flagsWithValue: "-u -g -C -D -h -p -R -T -U" },
  npx: FETCHER,
  bunx: FETCHER,
  uvx: FETCHER,
  npm: { ...FETCHER, verbs: "exec x", needsVerb: true },
  pnpm: { ...FETCHER, verbs: "dlx exec", needsVerb: true },
  yarn: { ...FETCHER, verbs: "dlx exec", needsVerb: true },
  pipx: { ...FETCHER, verbs: "run", needsVerb: true },
};

function grammarOf(name: string): Grammar | undefined {
  const family = name.startsWith("ld-linux") ? "ld-linux" : name.replace(/[\d.]+$/, "");
  return Object.hasOwn(GRAMMARS, family) ? GRAMMARS[family] : undefined;
}

/** Whether a program runs something else that its arguments name. */
export function runsOthers(name: string): boolean {
  return grammarOf(name) !== undefined;
}

/** `claude` for `npm:@anthropic-ai/claude-code@2`. */
function programOfPackage(specifier: string): string {
  const name = specifier.replace(/^npm:/, "").replace(/(?<=.)(?:@|==)[^/]*$/, "").split("/").at(-1)!;
  return Object.hasOwn(PROGRAM_OF_PACKAGE, name) ? PROGRAM_OF_PACKAGE[name] : name;
}

/** The first command of a shell line, if it is all plain words. Later ones may never run, so they are no evidence. */
function firstCommand(script: string): InnerCommand | undefined {
  const words = script.match(/^\s*([\w@%+:,./][\w@%+=:,./ \t-]*)(?:$|[;&|\n])/)?.[1].trim().split(/\s+/);
  return words && !words[0].includes("=") ? { kind: "command", argv: words } : undefined;
}

/** A command without the interpreters and wrappers in front of it. */
export function innermostCommand(argv: readonly string[]): readonly string[] {
  const inner = innerCommand(programName(argv[0]), argv.slice(1));
  return inner ? innermostCommand(inner.argv) : argv;
}

/** Reads from a program's arguments what it will run. */
export function innerCommand(name: string, args: readonly string[]): InnerCommand | undefined {
  const grammar = grammarOf(name);
  if (!grammar) return undefined;
  const flagsWithValue = grammar.flagsWithValue?.split(" ") ?? [];
  let verbs = grammar.verbs?.split(" ") ?? [];
  let operands = grammar.operands ?? 0;
  let searchPath: string | undefined;
  let isShellLine = false;

  for (let index = 0; index < args.length; index++) {
    const word = args[index];
    const rest = args.slice(index + 1);
    if (grammar.runsNothing?.test(word)) return undefined;
    if (grammar === GRAMMARS.python && /^-[A-Za-z]*m$/.test(word) && rest.length > 0) {
      return { kind: "package", argv: [rest[0].split(".")[0], ...rest.slice(1)] };
    }
    if (word.startsWith("-") || (grammar === SHELL && word.startsWith("+"))) {
      if (flagsWithValue.includes(word) || (grammar === SHELL && /^[-+][a-z]+o$/.test(word))) index++;
      if (grammar === SHELL && /^-[a-z]*c/.test(word)) isShellLine = true;
      if (name === "env" && ["-", "-i", "--ignore-environment"].includes(word)) searchPath = DEFAULT_PATH;
    } else if (isShellLine) {
      return firstCommand(word);
    } else if (grammar.kind !== "script" && /^\w+=/.test(word)) {
      if (word.startsWith("PATH=")) searchPath = word.slice("PATH=".length);
    } else if (verbs.includes(word)) {
      verbs = [];
    } else if (grammar.needsVerb && verbs.length > 0) {
      return undefined;
    } else if (operands > 0) {
      operands--;
    } else if (grammar.kind === "package" || word.startsWith("npm:")) {
      return { kind: "package", argv: [programOfPackage(word), ...rest] };
    } else {
      return { kind: grammar.kind, argv: [word, ...rest], searchPath };
    }
  }
  return undefined;
}
