import { join } from "node:path";
import { attempt, isWithin, removeTree } from "../../base/files.ts";
import { hostEnv } from "../../base/host_env.ts";
import { cliCommand } from "../../base/locate.ts";
import * as z from "../../deps/zod.ts";
import type { TestCase } from "../model/test_case.ts";
import { filesAt } from "../model/test_files.ts";
import type { TestInvocation } from "./invocation.ts";
import type { ProjectFiles, RunnerKind, TestTool } from "./runner.ts";

const reportSchema = z.object({
  schema_version: z.literal(1),
  error: z.string().optional(),
  // A test_cmd may name an older badguys, which lacks this.
  error_parts: z.object({ message: z.string(), fix: z.string() }).optional(),
  tests: z.array(z.object({
    name: z.string(),
    file: z.string(),
    line: z.number().optional(),
    status: z.enum(["passed", "failed", "skipped"]),
    problems: z.array(z.object({ kind: z.string(), message: z.string() })),
  })),
});

/** A supervised command's stdout is cut to its end, and the report is needed whole. */
const STDOUT_TO_FILE = ["/bin/sh", "-c", 'exec "$@" >"$0"'];

function create(testCmd: readonly string[], { project: { configPath, testsDir } }: ProjectFiles): TestTool {
  const configFlags = configPath ? ["--config", configPath] : [];
  const command = testCmd.length > 0 ? testCmd : [...cliCommand(), "run", ...configFlags];
  const select = (tests: readonly TestCase[]): string[] => [...new Set(tests.map(({ file }) => `./${file}`))];

  const run = async (invocation: TestInvocation, paths: readonly string[]): Promise<TestCase[]> => {
    const { tempDir, unguarded } = invocation.context;
    const path = join(tempDir, "report.json");
    removeTree(path);

    const argv = [...STDOUT_TO_FILE, path, ...command, "--format", "json", "--no-commit-tests", ...paths];
    const result = await invocation.execute(unguarded, argv, { ...hostEnv() });

    const report = reportSchema.safeParse(attempt(() => JSON.parse(Deno.readTextFileSync(path)))).data;
    const cases = report?.tests.map(({ name, file, line, status, problems }): TestCase => ({
      name,
      file,
      status,
      failedAt: line,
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

  return {
    run: (invocation) => run(invocation, invocation.path === testsDir ? [] : [invocation.path]),
    runOnly: (invocation, tests) => run(invocation, select(tests)),
    readDeclarations: async (context, paths) => (await import("./badguys_suite.ts")).readSuite(context, testCmd, paths),
    rerunCommand: (test) => [...command, "--no-commit-tests", ...select([test])],
  };
}

const SUITE_TEST = /\/test_[^/]*\.(?:toml|[jt]s|md)$/;

/** Runs the project's own suite. That takes the suite's lock and raises the guards by itself. */
export const badguysRunner: RunnerKind = {
  program: "badguys",
  isTest: (file, { project }) => SUITE_TEST.test(file) && isWithin(join(project.repoRoot, file), project.testsDir),
  isUsed: ({ project }) =>
    Boolean(project.configPath) && filesAt(project.testsDir).some((file) => SUITE_TEST.test(file)),
  // It is taken first when the test path is its own, and never for a wider one.
  rank: -3,
  takesSuiteLock: true,
  defaultPath: (project) => project.testsDir,
  create,
};
