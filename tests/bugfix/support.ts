// Small repos with planted bugs, and the loop run in them.
import assert from "node:assert/strict";
import { pathToFileURL } from "node:url";
import { bundleFolder } from "../support/bundled_cli.ts";
import { type Ran, ROOT, start, type StartOptions, TempProject } from "../support/project.ts";

export const LOOP = "continuous-bug-fix";

/**
 * The user's own git config must not sign, hook or ignore anything here, and pytest must not load their plugins.
 * Reading their certificates would triple the cost of starting node.
 */
export const ENV = {
  GIT_CONFIG_GLOBAL: "/dev/null",
  GIT_CONFIG_NOSYSTEM: "1",
  PYTEST_DISABLE_PLUGIN_AUTOLOAD: "1",
  NODE_EXTRA_CA_CERTS: "",
};

/** `mod.ts` as it is installed. Its lanes start in half the time of those from source. */
export async function bundledApi(): Promise<typeof import("../../mod.ts")> {
  if (Deno.env.get("SELFTEST_FROM_SOURCE")) return await import("../../mod.ts");
  return await import(pathToFileURL(`${await bundleFolder(ROOT)}/mod.js`).href);
}

/** Spares the closing test run, where a test does not look at it. */
export const ONCE = ["--max-iterations", "1"];

export interface Bug {
  file_path: string;
  error_message: string;
  test_name: string;
  test_file: string;
  line_number: number | null;
  rerun_cmd: string[];
  fix_result: { success: boolean; status: string; error?: string; patch?: string; log?: string; commit_hash?: string };
}

export interface Result extends Ran {
  success: boolean;
  error?: string;
  error_type?: string;
  iterations: number;
  results: { bugs: Bug[] }[];
  flaky: { test_name: string }[];
  summary: Record<string, number>;
  /** Found, fixed, failed and skipped. */
  totals: number[];
  /** The bug of this name, as it was last seen. */
  bug(name: string): Bug;
}

/** A test runner that costs next to nothing: each tests/NAME.sh is a test, and what it prints is its message. */
const RUN_TESTS = `[ -z "$2" ] || echo "$2" >> ../runs
{
  echo '<testsuite>'
  for file in tests/*.sh tests/*/*.sh; do
    case $PWD/$file in "$2"*) ;; *) continue ;; esac
    [ -f "$file" ] || continue
    name=\${file#tests/}
    message=$(. "./$file" 2>&1)
    case $? in 0) body= ;; 77) body='<skipped/>' ;; *) body="<failure message='$message'/>" ;; esac
    echo "<testcase name='\${name%.sh}' file='$file'>$body</testcase>"
  done
  echo '</testsuite>'
} > "$1"
`;

export const SHELL_RUNNER = `test_cmd = ["sh", "run_tests.sh", "{{report}}"]`;

/** For each name, a test that passes once src/NAME holds "ok", and is skipped if it holds "skip". */
export function planted(sources: Record<string, string>): Record<string, string> {
  const files = Object.entries(sources).flatMap(([name, content]) => [
    [`src/${name}`, `${content}\n`],
    [`tests/${name}.sh`, `read -r v < src/${name}; [ "$v" = skip ] && exit 77; echo "got $v"; [ "$v" = ok ]\n`],
  ]);
  return { "run_tests.sh": RUN_TESTS, ...Object.fromEntries(files) };
}

/**
 * A committed repo whose fixer is a shell script. That has the bug in $bug, its test's name in $name,
 * and the prompt in $1. It adds each name to ../calls.
 */
export async function repo(files: Record<string, string>, fixer: string, settings = SHELL_RUNNER) {
  const project = new TempProject({
    "badguys/config.toml": `[suite]\nkill_grace_seconds = 0.2\n[safety]\nleak_grace_seconds = 0.1\n` +
      `prohibit = ["decoy"]\n[continuous_bug_fix]\nfixer_cmd = ["./fixer.sh", "{{prompt}}"]\n${settings}\n`,
    "fixer.sh": `#!/bin/sh\nread -r bug\nname=\${bug#*'"test_name":"'}\nname=\${name%%'"'*}\n` +
      `echo "$name" >> ../calls\n${fixer}\n`,
    ...files,
  });
  await project.commitAll();
  const identity = "[user]\nname = Own Name\nemail = own@example.invalid\n";
  Deno.writeTextFileSync(project.path(".git/config"), identity, { append: true });
  return project;
}

export function readResult(ran: Ran): Result {
  assert.ok(ran.stdout.startsWith("{"), ran.output);
  const json = JSON.parse(ran.stdout);
  const bug = (name: string) =>
    (json as Result).results.flatMap(({ bugs }) => bugs).findLast(({ test_name }) => test_name === name) ??
      assert.fail(`no bug ${name} in:\n${ran.output}`);
  return { ...ran, ...json, bug, totals: [json.bugs_found, json.bugs_fixed, json.bugs_failed, json.bugs_skipped] };
}

export async function loop(project: TempProject, args: string[] = [], options: StartOptions = {}): Promise<Result> {
  const env = { ...ENV, ...options.env };
  return readResult(await project.run([LOOP, "--format", "json", ...args], { ...options, env }));
}

/** The names that the fixer was called with. */
export function calls(project: TempProject): string[] {
  return project.has("../calls") ? project.read("../calls").trimEnd().split("\n") : [];
}

/** The files of each commit after the first, oldest first. */
export async function commits(project: TempProject): Promise<string[][]> {
  const log = await project.git("log", "--reverse", "--format=format:@", "--name-only", "--no-renames");
  return log.split("@").slice(2).map((names) => names.trim().split("\n"));
}

export async function assertClean(project: TempProject): Promise<void> {
  assert.equal(await project.git("status", "--porcelain"), "");
}

/** Whether a command can be run here, and succeeds. */
export async function works(...argv: string[]): Promise<boolean> {
  try {
    return (await start(argv, "/", { env: ENV }).finished).code === 0;
  } catch {
    return false;
  }
}

export async function isRunning(pid: string): Promise<boolean> {
  return await works("sh", "-c", 'kill -0 "$0"', pid.trim());
}
