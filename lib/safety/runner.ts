import { TestFailure } from "../base/problem.ts";
import { argv as argvSchema } from "../input/schema.ts";
import { validate } from "../input/validate.ts";
import { MOST_IN_MEMORY_BYTES } from "../process/capture.ts";
import type { Command } from "../process/command.ts";
import type { Launcher, RunOptions } from "./launcher.ts";
import { runOptionsSchema } from "./schema.ts";

/** How a command ended, and what it printed. */
export interface RunResult {
  /** Null if a signal killed it. */
  code: number | null;
  signal: string | null;
  stdout: string;
  stderr: string;
}

/** Runs commands, and refuses the prohibited ones. */
export interface Runner {
  /** Rejects if the command is prohibited, cannot start or times out. Any exit code resolves. */
  run(argv: readonly string[], options?: RunOptions): Promise<RunResult>;
}

let optionsSchema: ReturnType<typeof runOptionsSchema> | undefined;

/** `Runner.run`, on top of a launcher. `inspect` sees the finished command before its output is freed. */
export async function runChecked(
  launcher: Launcher,
  argv: unknown,
  options: unknown,
  inspect?: (command: Command, result: RunResult) => void,
): Promise<RunResult> {
  const command = await launcher.run(
    validate(argvSchema, argv, { label: "runner.run: argv" }),
    validate(optionsSchema ??= runOptionsSchema(), options, { label: "runner.run: options" }),
  );
  const result: RunResult = { ...command.exit!, stdout: "", stderr: "" };
  for (const stream of ["stdout", "stderr"] as const) {
    const { size } = command[stream];
    if (size <= MOST_IN_MEMORY_BYTES) result[stream] = command[stream].text();
    else Object.defineProperty(result, stream, { get: () => refuseToLoad(stream, size) });
  }
  inspect?.(command, result);
  launcher.release(command);
  return result;
}

function refuseToLoad(stream: string, size: number): never {
  throw new TestFailure({
    kind: "error",
    summary: `${stream} has ${size} bytes, more than the 32 MB that runner.run can return`,
    fix: "use a command step, whose substring matchers search output of any length",
  });
}
