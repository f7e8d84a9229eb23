// Turns breaches into problems.
import { basename, dirname, relative } from "node:path";
import { isWithin } from "../base/files.ts";
import type { Problem } from "../base/problem.ts";
import type { Breach } from "./ruling.ts";
import type { Ownership } from "./settings.ts";

/** Breaches that are reported as one problem. */
interface Group {
  first: Breach;
  /** The chain of commands behind the first. */
  commands: readonly string[];
  /** What else was tried, as far as it is listed. */
  others: Set<string>;
  hasMore: boolean;
  /** The entry that would allow them all. */
  entry?: string;
}

type Context = Pick<Ownership, "mode" | "root" | "home">;

const MOST_GROUPS = 10;
const MOST_LISTED = 8;
/** A guess at the name of a temporary file, such as `sedA1b2C3` or `f.16438`. It only adds a hint. */
const LOOKS_RANDOM = /\d|[a-z][A-Z]|te?mp/;

function attemptOf({ action, subject }: Breach): string {
  return `${action} ${subject}`;
}

function commonFolder(one: string, other: string): string {
  let folder = one;
  while (!isWithin(other, folder)) folder = dirname(folder);
  return folder;
}

/** A path as an entry of the config: from the repo root or from `~` where it can be, so that it suits every machine. */
export function portableEntry(path: string, { root, home }: Omit<Context, "mode">): string {
  if (isWithin(path, root)) return relative(root, path) || ".";
  return home !== "/" && isWithin(path, home) ? `~${path.slice(home.length)}` : path;
}

function configFix(allowedBy: Breach["allowedBy"], context: Context): string {
  if (!allowedBy) {
    return `signal only what the test started; nothing allows more, short of mode = "report" under [fence]`;
  }

  const { key, value: entry } = allowedBy;
  let value = entry.startsWith("/") ? portableEntry(entry, context) : entry;
  if (key === "connect" && entry.startsWith("/") && !value.includes("/")) value = `./${value}`;
  const line = `${key} = [${JSON.stringify(value)}]`;

  const advice = key === "write" ? "keep it to the test's own folders" : "have the test start a server of its own";
  const forCommits = /^\.git(?:\/|$)/.test(value) ? "; a test that commits declares makes_commit" : "";
  return `${advice}, or allow it under [fence] with ${line}${forCommits}`;
}

/** The breaches of one test. Repeats, and changes under one folder, are one problem. */
export class BreachLog {
  readonly #groups: Group[] = [];

  /** `fixOf` says what to do, given the entry that would allow all the breaches of a problem. */
  constructor(
    private readonly context: Context,
    private readonly fixOf: (allowedBy: Breach["allowedBy"]) => string = (allowedBy) => configFix(allowedBy, context),
  ) {}

  /**
   * Returns the problem that a breach belongs to, unless that is as it was. A problem keeps its summary as it grows.
   * `commandsOf` lists a process and those that started it.
   */
  add(breach: Breach, commandsOf: (pid: number) => readonly string[]): Problem | undefined {
    let group = this.#groups.find((known) => this.#belongs(breach, known));
    if (group) return this.#extend(group, breach) ? this.#problemOf(group) : undefined;
    if (this.#groups.length >= MOST_GROUPS) return undefined;

    const entry = breach.allowedBy?.value;
    group = { first: breach, commands: commandsOf(breach.pid), others: new Set(), hasMore: false, entry };
    this.#groups.push(group);
    return this.#problemOf(group);
  }

  #belongs(breach: Breach, { first, entry }: Group): boolean {
    if (breach.allowedBy?.key !== first.allowedBy?.key) return false;
    if (!breach.allowedBy) return breach.subject === first.subject || breach.pid === first.pid;
    if (breach.allowedBy.key === "connect") return breach.allowedBy.value === entry;

    const shared = commonFolder(entry!, breach.subject);
    const isBesideEntry = shared === entry || shared === dirname(entry!);
    const isBesideBreach = shared === breach.subject || shared === dirname(breach.subject);

    // The fix would be to allow all of that folder, so one as wide as the repo or the home needs both to lie in it.
    const { home, root } = this.context;
    const isWide = isWithin(home, shared) || isWithin(root, shared) || dirname(shared) === "/";
    if (isWide) return shared === entry || (isBesideEntry && isBesideBreach);
    return isBesideEntry || isBesideBreach || breach.pid === first.pid;
  }

  /** Tells whether the group has changed. */
  #extend(group: Group, breach: Breach): boolean {
    const before = `${group.entry} ${group.others.size} ${group.hasMore}`;
    const attempt = attemptOf(breach);

    if (attempt !== attemptOf(group.first) && !group.others.has(attempt)) {
      if (group.others.size < MOST_LISTED) group.others.add(attempt);
      else group.hasMore = true;
    }
    if (breach.allowedBy?.key === "write") group.entry = commonFolder(group.entry!, breach.subject);
    return before !== `${group.entry} ${group.others.size} ${group.hasMore}`;
  }

  #problemOf(group: Group): Problem {
    const { first, commands, others, hasMore } = group;
    const outcome = this.context.mode === "block" ? "blocked" : "let through";
    const [culprit = "the test itself", ...starters] = commands;

    const details = [
      `by ${culprit}`,
      ...commands.length > 0 ? [...starters, "the test"].map((starter) => `started by ${starter}`) : [],
      ...[...others].map((attempt) => `also tried to ${attempt}`),
      ...hasMore ? ["and more of the kind"] : [],
    ];
    const fix = this.fixOf(first.allowedBy && { ...first.allowedBy, value: group.entry! });
    const mayVary = first.action === "create" && group.entry === first.subject &&
      LOOKS_RANDOM.test(basename(first.subject));
    return {
      kind: "breach",
      summary: `the fence ${outcome} an attempt to ${attemptOf(first)}`,
      details: details.join("\n"),
      fix: mayVary ? `${fix} (if that name differs from run to run, allow its folder, or a glob that fits it)` : fix,
    };
  }
}

/** A breach that was let through, as a note on its test. */
export function breachNote({ summary, details, fix }: Problem): string {
  return [summary, ...details?.split("\n") ?? [], `fix: ${fix}`].join("\n  ");
}
