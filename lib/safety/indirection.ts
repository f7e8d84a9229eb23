import { DEFAULT_PATH } from "../process/find_program.ts";
import { PROGRAM_OF_PACKAGE } from "./presets.ts";
import { programName } from "./rules.ts";

/** What an interpreter or a wrapper was asked to run. */
export interface Inner {
  /** A `script` is a file. A `command` is looked for on PATH. A `package` is fetched, so no stub stands in for it. */
  kind: "script" | "command" | "package";
  argv: readonly string[];
  /** The PATH for the lookup, when the wrapper changes it. */
  searchPath?: string;
}

interface Grammar {
  kind: Inner["kind"];
  /** Flags whose value is the next argument. */
  valued?: string;
  /** Flags after which nothing is run by name: inline code, a syntax check, a lookup. */
  inert?: RegExp;
  /** Words that may, or with `needsVerb` must, come before the target. */
  verbs?: string;
  needsVerb?: boolean;
  /** How many other arguments come before it. */
  operands?: number;
}

const SHELL: Grammar = { kind: "script", valued: "-o +o -O +O --rcfile --init-file", inert: /^-[a-z]*[ns]/ };
const NODE: Grammar = {
  kind: "script",
  valued: "-r --require --import --loader --experimental-loader -C --conditions --env-file --title",
  inert: /^(?:-[epc]|-pe|--eval|--print|--check|--test)(?:=|$)/,
};
const PLAIN: Grammar = { kind: "command" };
const FETCHER: Grammar = { kind: "package", valued: "-p --package --from --with --python --spec" };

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
  deno: { kind: "script", valued: "-c --config --import-map --cert --seed -L --log-level --ext", verbs: "run x" },
  python: { kind: "script", valued: "-W -X", inert: /^-[A-Za-z]*c$/ },
  ruby: { kind: "script", valued: "-I -r -C", inert: /^-[a-z]*[ec]$/ },
  perl: { kind: "script", valued: "-I", inert: /^-[a-z]*[eEc]$/ },
  php: { kind: "script", valued: "-d -c", inert: /^-[rl]$/ },
  "ld-linux": { kind: "script", valued: "--library-path --preload --argv0", inert: /^--(?:list|verify)$/ },
  env: { kind: "command", valued: "-u --unset -C --chdir" },
  exec: { kind: "command", valued: "-a" },
  command: { kind: "command", inert: /^-[vV]$/ },
  nohup: PLAIN,
  setsid: PLAIN,
  busybox: PLAIN,
  time: { kind: "command", valued: "-f -o" },
  nice: { kind: "command", valued: "-n" },
  stdbuf: { kind: "command", valued: "-i -o -e" },
  timeout: { kind: "command", valued: "-s --signal -k --kill-after", operands: 1 },
  xargs: { kind: "command", valued: "-a -d -E -I -L -n -P -s", inert: /^(?:-r|--no-run-if-empty)$/ },
  sudo: { kind: "package", valued: "-u -g -C -D -h -p -R -T -U" },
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
function firstCommand(script: string): Inner | undefined {
  const words = script.match(/^\s*([\w@%+:,./][\w@%+=:,./ \t-]*)(?:$|[;&|\n])/)?.[1].trim().split(/\s+/);
  return words && !words[0].includes("=") ? { kind: "command", argv: words } : undefined;
}

/** A command without the interpreters and wrappers in front of it. */
export function innermostCommand(argv: readonly string[]): readonly string[] {
  const inner = innerCommand(programName(argv[0]), argv.slice(1));
  return inner ? innermostCommand(inner.argv) : argv;
}

/** Reads from a program's arguments what it will run. */
export function innerCommand(name: string, args: readonly string[]): Inner | undefined {
  const grammar = grammarOf(name);
  if (!grammar) return undefined;
  const valued = grammar.valued?.split(" ") ?? [];
  let verbs = grammar.verbs?.split(" ") ?? [];
  let operands = grammar.operands ?? 0;
  let searchPath: string | undefined;
  let isShellLine = false;
  for (let index = 0; index < args.length; index++) {
    const word = args[index];
    const rest = args.slice(index + 1);
    if (grammar.inert?.test(word)) return undefined;
    if (grammar === GRAMMARS.python && /^-[A-Za-z]*m$/.test(word) && rest.length > 0) {
      return { kind: "package", argv: [rest[0].split(".")[0], ...rest.slice(1)] };
    }
    if (word.startsWith("-") || (grammar === SHELL && word.startsWith("+"))) {
      if (valued.includes(word) || (grammar === SHELL && /^[-+][a-z]+o$/.test(word))) index++;
      if (grammar === SHELL && /^-[a-z]*c/.test(word)) isShellLine = true;
      if (name === "env" && ["-", "-i", "--ignore-environment"].includes(word)) searchPath = DEFAULT_PATH;
    } else if (isShellLine) return firstCommand(word);
    else if (grammar.kind !== "script" && /^\w+=/.test(word)) {
      if (word.startsWith("PATH=")) searchPath = word.slice("PATH=".length);
    } else if (verbs.includes(word)) verbs = [];
    else if (grammar.needsVerb && verbs.length > 0) return undefined;
    else if (operands-- > 0) continue;
    else if (grammar.kind === "package" || word.startsWith("npm:")) {
      return { kind: "package", argv: [programOfPackage(word), ...rest] };
    } else return { kind: grammar.kind, argv: [word, ...rest], searchPath };
  }
  return undefined;
}
