import type { CommandContext } from "./main.ts";

/** One subcommand. It is loaded only when it is used. */
export interface Subcommand {
  /** Its line in the help and in completion. An alias has none. */
  summary?: string;
  /** For one that came after the first release, when its name could only mean a folder of tests. */
  yieldsToFolder?: boolean;
  /** `main` resolves to the exit code, or throws a Refusal. */
  load(): Promise<{ main(context: CommandContext): Promise<number> | number }>;
}

/** Every subcommand, in the order of the help. */
export const SUBCOMMANDS: Readonly<Record<string, Subcommand>> = {
  "run": { summary: "Run the suite", load: () => import("./run.ts") },
  "init": { summary: "Start a suite in this folder", load: () => import("./init.ts") },
  "record": {
    summary: "Run a command once, and write the test that expects the same",
    yieldsToFolder: true,
    load: () => import("./record.ts"),
  },
  "exec": {
    summary: "Run any command, such as a test suite, under the guards",
    yieldsToFolder: true,
    load: () => import("./exec.ts"),
  },
  "sweep": { summary: "Break a command at every point where it can break", load: () => import("./sweep.ts") },
  "audit": {
    summary: "Look for subcommands of a CLI that start agents and have no rule",
    load: () => import("./audit.ts"),
  },
  "continuous-bug-fix": {
    summary: "Find failing tests, have a fixer mend them, verify and commit",
    load: () => import("./bug_fix.ts"),
  },
  "bug-fix-continuous": { load: () => import("./bug_fix.ts") },
  "completion": {
    summary: "Print a completion script for bash, zsh or fish",
    yieldsToFolder: true,
    load: () => import("./completion.ts"),
  },
};

/** The lines of the help that list the subcommands other than `run`. */
export function otherSubcommands(): string {
  const listed = Object.entries(SUBCOMMANDS).filter(([name, { summary }]) => summary && name !== "run");
  const width = Math.max(...listed.map(([name]) => name.length));
  return listed.map(([name, { summary }]) => `  ${name.padEnd(width)}  ${summary}`).join("\n");
}
