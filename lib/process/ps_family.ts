import { attempt } from "../base/files.ts";
import { type Family, type ProcessInfo, signal, withDescendants } from "./family.ts";

/** A row of `ps`. With `showEnv`, its text ends in the process's environment. */
export interface PsRow extends ProcessInfo {
  text: string;
}

const COLUMNS = "pid=,ppid=,pgid=,stat=,command=";

/** The process table as `ps` shows it; undefined where there is no `ps`. */
export function readPs(showEnv = false): PsRow[] | undefined {
  const style = Deno.build.os === "darwin" ? `-axww${showEnv ? "E" : ""}` : `axww${showEnv ? "e" : ""}`;
  const output = attempt(() => new Deno.Command("/bin/ps", { args: [style, "-o", COLUMNS] }).outputSync());
  if (!output?.success) return undefined;
  return new TextDecoder().decode(output.stdout).split("\n").flatMap((line) => {
    const [, pid, parent, group, state, text] = line.match(/^\s*(\d+)\s+(\d+)\s+(\d+)\s+(\S+)\s+(.*)$/) ?? [];
    if (pid === undefined || text.startsWith(`/bin/ps ${style} -o ${COLUMNS}`)) return [];
    return { pid: Number(pid), parent: Number(parent), group: Number(group), zombie: state.startsWith("Z"), text };
  });
}

/**
 * A family where there is no subreaper: the process groups that it started, whatever carries its mark in the
 * environment, and all below those. A daemon that both leaves its group and clears its environment is missed.
 */
export class PsFamily implements Family {
  readonly #groups = new Set<number>();

  /** `mark` is a `NAME=value` that only this family has. `parent` is a process whose children all belong to it. */
  constructor(private readonly mark: string, private readonly parent?: number) {}

  members(): ProcessInfo[] {
    // The id of an empty group may be given to a stranger.
    for (const group of this.#groups) if (!signal(-group, 0)) this.#groups.delete(group);
    const rows = readPs(true);
    if (!rows) return [...this.#groups].map((group) => ({ pid: -group, parent: 0, group, zombie: false }));
    const belongs = (row: PsRow): boolean =>
      row.parent === this.parent || this.#groups.has(row.group) || `${row.text} `.includes(` ${this.mark} `);
    return withDescendants(rows.filter((row) => row.pid !== Deno.pid), belongs).filter((row) => !row.zombie);
  }

  commandOf(pid: number): string[] {
    return readPs()?.find((row) => row.pid === pid)?.text.split(" ") ?? ["(unknown)"];
  }

  started(pid: number): void {
    this.#groups.add(pid);
  }

  exited(pid: number): void {
    if (!signal(-pid, 0)) this.#groups.delete(pid);
  }

  reap(): void {
    // Orphans go to init, which collects them.
  }
}
