import type { Parsed } from "./arguments.ts";
import { otherSubcommands } from "./subcommands.ts";

/** The flag that every subcommand with a config has. */
export const CONFIG_FLAG = {
  value: "PATH",
  help: "The config; by default badguys/config.toml, else suites/config.toml",
} as const;

/** The flag of every subcommand that runs commands inside the fence. */
export const FENCE_FLAG = {
  value: "MODE",
  help: "block, report or off; beats the config's [fence] and every test's",
} as const;

/** The flags that steer a sweep, whether of a command or of a test's step. */
export const SWEEP_FLAGS = {
  "only": { value: "ID", help: "In a sweep, replay just the point of this finding" },
  "max-points": { value: "N", help: "In a sweep, sample evenly beyond this many points; 500 by default" },
} as const;

/** The command line of `badguys run`. */
export const RUN_COMMAND = {
  name: "run",
  usage: "badguys [run] [OPTIONS] [PATH...]",
  about: `Runs a suite that tests how a command-line tool fails. PATHs narrow it to those files or folders.

Other subcommands, each with its own --help:
${otherSubcommands()}

Exit codes: 0 success, 1 any failure, 2 bad usage, 128+n after signal n.`,
  flags: {
    "config": CONFIG_FLAG,
    "keyword": {
      short: "k",
      value: "EXPR",
      namesTests: true,
      help: `Only tests whose name fits, as in "push and not force"`,
    },
    "mark": { short: "m", value: "EXPR", help: "Only tests whose tags fit; a subfolder's name is a tag" },
    "target": { value: "NAME", repeatable: true, help: "Only this target (repeatable)" },
    "last-failed": { help: "Only the tests that failed last time" },
    "shard": { value: "I/N", help: "Only the Ith of N equal parts" },
    "no-commit-tests": { help: "Leave out the tests that commit" },
    "include": {
      value: "NAME",
      namesTests: true,
      repeatable: true,
      help: "Add to [filters] include; takes * and ? (repeatable)",
    },
    "exclude": { value: "NAME", namesTests: true, repeatable: true, help: "Add to [filters] exclude (repeatable)" },
    "list-tests": { help: "Print the selected names in run order, and exit" },
    "watch": { help: "Run again whenever a file of the repo is saved, failures first" },
    "jobs": { short: "j", value: "N", help: "Scratch tests to run side by side; by default one for each core" },
    "repeat": { value: "N", help: "Run each test N times, and fail it if anything varies" },
    "shuffle": { help: "Run in random order, and print the seed" },
    "seed": { value: "N", help: "The seed for --shuffle" },
    "mutation-seed": { value: "N", help: "The seed for the mutations of compared tests; 1 by default" },
    "input": { value: "PATH", help: "Run tests that have cases_from on this one file instead" },
    "retries": { value: "N", help: "Run a failed test up to N more times; one that then passes is flaky" },
    "allow-flaky": { help: "Let flaky tests count as passed" },
    "fail-fast": { help: "Start no more tests after the first failure" },
    "keep-scratch": { help: "Keep each test's folders, and print where" },
    "update": { help: "Write snapshots and transcripts that differ" },
    "prune": { help: "With --update, also delete the snapshots that no test uses" },
    ...SWEEP_FLAGS,
    "fence": FENCE_FLAG,
    "commit-limit": { value: "N", help: "How many executions of commit tests are allowed" },
    "format": { value: "FORMAT", help: "text, json or tap" },
    "junit": { value: "PATH", help: "Also write a JUnit report" },
    "quiet": { short: "q", help: "Print only failures and the last line" },
    "normal": { short: "n", help: "Print a line for each test" },
    "verbose": { short: "v", help: "Also print each step" },
    "debug": { short: "d", help: "Also print the end of each command's output" },
    "log-verbosity": { value: "MODE", help: "For the central log: quiet, normal, verbose or debug" },
    "runner-verbosity": {
      value: "MODE",
      help: "Passed to the tool as --verbosity=MODE: quiet, normal, verbose or debug",
    },
  },
} as const;

/** What was typed for `badguys run`. */
export type RunArguments = Parsed<typeof RUN_COMMAND["flags"]>;
