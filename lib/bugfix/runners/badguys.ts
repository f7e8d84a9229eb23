import { join } from "node:path";
import { attempt, removeTree } from "../../base/files.ts";
import { hostEnv } from "../../base/host_env.ts";
import { cliCommand } from "../../base/locate.ts";
import * as z from "../../deps/zod.ts";
import type { TestCase } from "../model/test_case.ts";
import type { RunnerKind, RunTests } from "./runner.ts";

const reportSchema = z.object({
  schema_version: z.literal(1),
  error: z.string().optional(),
  // A test_cmd may name an older badguys, which lacks this.
  error_parts: z.object({ message: z.string(), fix: z.string() }).optional(),
  tests: z.array(z.object({
    name: z.string(),
    file: z.string(),
    status: z.enum(["passed", "failed", "skipped"]),
    problems: z.array(z.object({ kind: z.string(), message: z.string() })),
  })),
});

/** A supervised command's stdout is cut to its end, and the report is needed whole. */
const STDOUT_TO_FILE = ["/bin/sh", "-c", 'exec "$@" >"$0"'];

function create(testPath: string, testCmd: readonly string[]): RunTests {
  return async (invocation) => {
    const { project: { configPath, testsDir }, tempDir, unguarded } = invocation.context;
    const path = join(tempDir, "report.json");
    removeTree(path);

    const configFlags = configPath ? ["--config", configPath] : [];
    const command = testCmd.length > 0 ? testCmd : [...cliCommand(), "run", ...configFlags];
    const paths = testPath === testsDir ? [] : [testPath];
    const argv = [...STDOUT_TO_FILE, path, ...command, "--format", "json", "--no-commit-tests", ...paths];
    const result = await invocation.execute(unguarded, argv, { ...hostEnv() });

    const report = reportSchema.safeParse(attempt(() => JSON.parse(Deno.readTextFileSync(path)))).data;
    const cases = report?.tests.map(({ name, file, status, problems }): TestCase => ({
      name,
      file,
      status,
      message: problems.map(({ message }) => message.split("\n")[0]).join("; "),
      traceback: problems.map(({ kind, message }) => `${kind}: ${message}`).join("\n\n"),
    }));

    // A failing guard test also ends the run with an error, and is a bug like any other.
    if (report?.error && !cases?.some(({ status }) => status === "failed")) {
      const { message, fix } = report.error_parts ?? { message: report.error, fix: "run the suite by hand" };
      throw invocation.error(`the suite did not run: ${message}`, fix);
    }

    return invocation.accept(result, cases);
  };
}

/** Runs the project's own suite. That takes the suite's lock and raises the guards by itself. */
export const badguysRunner: RunnerKind = {
  program: "badguys",
  takesSuiteLock: true,
  defaultPath: (project) => project.testsDir,
  create,
};
