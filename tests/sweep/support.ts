import assert from "node:assert/strict";
import type { Ran, TempProject } from "../support/project.ts";

export interface Swept extends Ran {
  success: boolean;
  error?: string;
  points: number;
  findings: {
    id: string;
    kind: string;
    fault: string;
    severity: string;
    message: string;
    paths: string[];
    exit_code: number | null;
    stdout: string;
    stderr: string;
    repeats: boolean;
    kept?: string;
    alike: string[];
  }[];
  notes: string[];
  /** The distinct `fault:kind` pairs, sorted. */
  found: string[];
}

/** A leak is still caught with this little grace, and the tests stay quick. */
export const QUICK = { "badguys/config.toml": "suite.kill_grace_seconds = 0.5\n" };

/** Sweeps a command with the project's `fx` folder for a fixture. A second lane costs more than most sweeps do. */
export async function sweepIn(project: TempProject, flags: string[], ...command: string[]): Promise<Swept> {
  const jobs = flags.includes("--jobs") ? [] : ["--jobs", "1"];
  const ran = await project.run(["sweep", "--fixture", "fx", "--format", "json", ...jobs, ...flags, "--", ...command]);
  assert.ok(ran.stdout.startsWith("{"), ran.output);
  const report = JSON.parse(ran.stdout) as Swept;
  assert.equal(ran.code, report.success ? 0 : 1);
  return {
    ...ran,
    ...report,
    found: [...new Set(report.findings.map(({ fault, kind }) => `${fault}:${kind}`))].sort(),
  };
}

/** Whether a program is on this machine. */
export function has(program: string): boolean {
  return new Deno.Command("sh", { args: ["-c", 'command -v "$0"', program] }).outputSync().success;
}

/** A version manager's shim would cost more than the program. */
export const PYTHON = has("/usr/bin/python3") ? "/usr/bin/python3" : "python3";

/** Most faults need Linux. */
export const ON_LINUX = { ignore: Deno.build.os !== "linux" };
