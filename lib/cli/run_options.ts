import { resolve } from "node:path";
import { UsageError } from "../base/errors.ts";
import { type Config, VERBOSITIES, type Verbosity } from "../config/types.ts";
import { parseExpression } from "../suite/expression.ts";
import type { RetryPolicy } from "../suite/retries.ts";
import type { Narrowing } from "../suite/selection.ts";
import { oneOf, wholeNumber } from "./flag_values.ts";
import type { RunArguments } from "./run_flags.ts";

/** The flags of `badguys run`, checked. */
export interface RunChoices {
  format: "text" | "json" | "tap";
  junit?: string;
  repeat: number;
  retry: RetryPolicy;
  prune: boolean;
  narrowing: Narrowing;
  /** The settings that were typed, which beat the config's. */
  overrides: Partial<Config["suite"]>;
}

function parseShard(text: string | undefined): Narrowing["shard"] {
  if (text === undefined) return undefined;
  const [index, total] = text.match(/^(\d+)\/(\d+)$/)?.slice(1).map(Number) ?? [];
  if (index >= 1 && index <= total) return { index, total };
  throw new UsageError(`--shard: expected I/N with I from 1 to N, got "${text}"`, "write, say, --shard 1/4");
}

function parseVerbosity(flags: RunArguments["flags"]): Verbosity | undefined {
  const given = VERBOSITIES.filter((name) => flags[name]);
  if (given.length <= 1) return given[0];
  throw new UsageError(
    `${given.map((name) => `-${name[0]}`).join(" and ")} are mutually exclusive`,
    "keep one of them",
  );
}

function parseSeed({ shuffle, seed }: RunArguments["flags"]): number | undefined {
  if (shuffle) return wholeNumber("--seed", seed, 0) ?? Math.floor(Math.random() * 1e9);
  if (seed === undefined) return undefined;
  throw new UsageError("--seed has no effect without --shuffle", "add --shuffle");
}

function parseRetries(flags: RunArguments["flags"]): RetryPolicy {
  const retries = wholeNumber("--retries", flags.retries, 0);
  if (retries !== undefined || !flags["allow-flaky"]) {
    return { retries: retries ?? 0, allowFlaky: flags["allow-flaky"] };
  }
  throw new UsageError("--allow-flaky has no effect without --retries", "add, say, --retries 2");
}

function parsePrune({ prune, update }: RunArguments["flags"]): boolean {
  if (!prune || update) return prune;
  throw new UsageError("--prune has no effect without --update", "add --update");
}

/** Checks the values of the flags. */
export function readRunChoices({ flags, operands }: RunArguments, cwd: string): RunChoices {
  const overrides: Partial<Config["suite"]> = {
    commitLimit: wholeNumber("--commit-limit", flags["commit-limit"], 0),
    jobs: wholeNumber("--jobs", flags.jobs, 1),
    consoleVerbosity: parseVerbosity(flags),
    logVerbosity: oneOf("--log-verbosity", flags["log-verbosity"], VERBOSITIES),
    runnerVerbosity: oneOf("--runner-verbosity", flags["runner-verbosity"], VERBOSITIES),
  };
  return {
    format: oneOf("--format", flags.format, ["text", "json", "tap"]) ?? "text",
    junit: flags.junit === undefined ? undefined : resolve(cwd, flags.junit),
    repeat: wholeNumber("--repeat", flags.repeat, 1) ?? 1,
    retry: parseRetries(flags),
    prune: parsePrune(flags),
    overrides: Object.fromEntries(Object.entries(overrides).filter(([, value]) => value !== undefined)),
    narrowing: {
      cwd,
      paths: operands,
      keywords: flags.keyword === undefined ? undefined : parseExpression(flags.keyword, "-k"),
      tags: flags.mark === undefined ? undefined : parseExpression(flags.mark, "-m"),
      targets: flags.target,
      lastFailed: flags["last-failed"],
      noCommitTests: flags["no-commit-tests"],
      shard: parseShard(flags.shard),
      shuffleSeed: parseSeed(flags),
    },
  };
}
