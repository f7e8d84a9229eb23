import { basename, dirname } from "node:path";
import { attempt, isFile, targetOf } from "../base/files.ts";
import { findProgram, isExecutable } from "../process/find_program.ts";
import { type InnerCommand, innerCommand, runsOthers } from "./indirection.ts";
import { agentOwning } from "./packages.ts";
import { type PresetName, PRESETS } from "./presets.ts";
import { matchRules, meaningsOf, parseException, programName, type Rule } from "./rules.ts";

/** What may not run. Plain data, so that it can cross to other threads and processes. */
export interface PolicySpec {
  presets: readonly PresetName[];
  prohibit: readonly string[];
  allow: readonly string[];
  /** The programs that rules name and that are on PATH, by `device:inode`, so that a link to one is recognised. */
  installed: Readonly<Record<string, string>>;
  /** The programs that rules name and that are not on PATH. */
  missing: readonly string[];
  /** Files in this folder are stubs, and may run. */
  stubDir?: string;
}

/** A program about to start. `args` is a function because reading them is costly, and most programs pass by name. */
interface ProgramStart {
  /** The file, if there is one. */
  path?: string;
  name: string;
  args(): readonly string[];
}

/** How to see files as the starting process does. */
export interface Viewpoint {
  /** A path made absolute. */
  absolute(path: string): string;
  /** The file that a wrapper would find for a bare name, if that can be known. */
  lookUp(name: string, searchPath?: string): string | undefined;
  readLink(path: string): string | undefined;
  /** Whether a file, which need not exist, may run although a rule names it. */
  excuses?(file: string, verdict: Verdict): boolean;
}

/** The rule that forbids a command, and where it is written. */
export interface Verdict {
  rule: string;
  source: string;
}

/** Programs that serve many commands from one file. Sharing that file with a prohibited command proves nothing. */
const MULTIPLEXERS =
  /^(?:busybox|toybox|coreutils|snap|mise|asdf|rustup|ccache|docker|systemctl|pgrep|.*-(?:shim|proxy))$/;

const DEEPEST_WRAPPING = 16;
const MOST_LINKS = 40;

function identityOf(path: string): string | undefined {
  const info = targetOf(path);
  return info && `${info.dev}:${info.ino}`;
}

function ruleTexts(rules: Pick<PolicySpec, "presets" | "prohibit">): string[] {
  return [...rules.prohibit, ...rules.presets.flatMap((preset) => PRESETS[preset])];
}

function programFiles(rules: Pick<PolicySpec, "presets" | "prohibit">): string[] {
  return [...new Set(ruleTexts(rules).map((rule) => basename(rule.trim().split(/\s/)[0])))];
}

/** Completes a list of rules with what is installed on this machine. */
export function surveyPolicy(
  rules: Pick<PolicySpec, "presets" | "prohibit" | "allow">,
  searchPath: string,
  canRun: (path: string) => boolean = isExecutable,
): PolicySpec {
  const installed: Record<string, string> = {};
  const missing: string[] = [];
  for (const program of programFiles(rules)) {
    const path = findProgram(program, searchPath, "/", canRun);
    if (!path) {
      missing.push(program);
    } else if (!MULTIPLEXERS.test(basename(Deno.realPathSync(path)))) {
      installed[identityOf(path)!] = programName(program);
    }
  }
  return { presets: rules.presets, prohibit: rules.prohibit, allow: rules.allow, installed, missing };
}

/** The view from a process with this folder and PATH. */
export function localViewpoint(cwd: string, searchPath: string): Viewpoint {
  return {
    absolute: (path) => path.startsWith("/") ? path : `${cwd}/${path}`,
    lookUp: (name, changedPath) => findProgram(name, changedPath ?? searchPath, cwd),
    // Checking for a symlink first is several times quicker than letting readLink throw on a plain file.
    readLink: (path) => attempt(() => Deno.lstatSync(path).isSymlink ? Deno.readLinkSync(path) : undefined),
  };
}

function byProgram(rules: readonly Rule[]): Map<string, Rule[]> {
  return Map.groupBy(rules, (rule) => rule.program);
}

/** Decides whether a command may run. The call site, the kernel guard and the shims all ask this one class. */
export class Policy {
  readonly #prohibited: Map<string, Rule[]>;
  readonly #allowed: Map<string, Rule[]>;
  readonly #hasInstalled: boolean;

  constructor(readonly spec: PolicySpec) {
    this.#prohibited = byProgram(ruleTexts(spec).flatMap(meaningsOf));
    this.#allowed = byProgram(spec.allow.map(parseException));
    this.#hasInstalled = Object.keys(spec.installed).length > 0;
  }

  /** The prohibiting rules for a program. */
  rulesFor(program: string): readonly Rule[] {
    return this.#prohibited.get(program) ?? [];
  }

  /** The programs that have prohibiting rules, spelt as in the rules. */
  get programs(): string[] {
    return programFiles(this.spec);
  }

  /** Judges a command line as a process with this viewpoint would start it. */
  judgeCommand(argv: readonly string[], view: Viewpoint, searchPath?: string, depth = 0): Verdict | undefined {
    const path = argv[0].includes("/") ? view.absolute(argv[0]) : view.lookUp(argv[0], searchPath);
    const inherited = searchPath === undefined ? view : {
      ...view,
      lookUp: (name: string, changed?: string) => view.lookUp(name, changed ?? searchPath),
    };
    return this.judge({ path, name: argv[0], args: () => argv.slice(1) }, inherited, depth);
  }

  /** Judges one program, and whatever its arguments tell it to run. */
  judge({ path, name, args }: ProgramStart, view: Viewpoint, depth = 0): Verdict | undefined {
    const links = path === undefined ? [] : followLinks(path, view);
    const file = links.at(-1);
    const names = new Set([name, ...links].map(programName));
    const agent = file === undefined ? undefined : agentOwning(file);
    if (agent) names.add(agent);
    const installedAs = this.#hasInstalled && file && this.spec.installed[identityOf(file) ?? ""];
    if (installedAs) names.add(installedAs);

    for (const program of names) {
      const rules = this.#prohibited.get(program);
      if (!rules && !runsOthers(program)) continue;

      const rule = rules && matchRules(args(), rules, this.#allowed.get(program));
      const verdict = rule ? this.#verdict(rule) : this.#judgeInner(program, args(), view, depth);
      if (!verdict) continue;

      // Asked last, because every shell gets this far, and looking for a stub that is not there is slow.
      if (file !== undefined && this.#isStub(file)) return undefined;
      if (!rule || file === undefined || !view.excuses?.(file, verdict)) return verdict;
    }
    return undefined;
  }

  #judgeInner(program: string, args: readonly string[], view: Viewpoint, depth: number): Verdict | undefined {
    if (depth >= DEEPEST_WRAPPING) return undefined;
    for (let inner = innerCommand(program, args); inner; inner = inner.otherwise?.()) {
      const verdict = this.#judgeReading(inner, view, depth);
      if (verdict) return verdict;
    }
    return undefined;
  }

  #judgeReading(inner: InnerCommand, view: Viewpoint, depth: number): Verdict | undefined {
    if (inner.kind === "command") return this.judgeCommand(inner.argv, view, inner.searchPath, depth + 1);
    const [name, ...rest] = inner.argv;
    const path = inner.kind === "script" ? view.absolute(name) : undefined;
    return this.judge({ path, name, args: () => rest }, view, depth + 1);
  }

  /** A shell tries each folder of PATH in turn, so a path that does not exist but has a stub's name counts too. */
  #isStub(file: string): boolean {
    const { stubDir } = this.spec;
    if (stubDir === undefined || !isFile(`${stubDir}/${basename(file)}`)) return false;
    const real = attempt(() => Deno.realPathSync(file));
    return real === undefined || dirname(real) === stubDir;
  }

  #verdict({ text }: Rule): Verdict {
    const preset = this.spec.prohibit.includes(text)
      ? undefined
      : this.spec.presets.find((p) => PRESETS[p].includes(text));
    return { rule: text, source: preset ? `preset ${preset}` : "safety.prohibit" };
  }
}

/** A path and each symlink target after it. `claude` may be the middle one, with `cli.js` at the end. */
function followLinks(path: string, view: Viewpoint): string[] {
  const links = [path];
  while (links.length < MOST_LINKS) {
    const link = links.at(-1)!;
    const target = view.readLink(link);
    if (target === undefined) break;
    links.push(target.startsWith("/") ? target : `${dirname(link)}/${target}`);
  }
  return links;
}
