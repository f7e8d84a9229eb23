// A project to run `badguys exec` in, and decoys beside it that are not the command's own.
import assert from "node:assert/strict";
import { type Ran, type StartOptions, TempProject } from "../support/project.ts";

export interface ExecReport extends Ran {
  schema_version: number;
  success: boolean;
  exit_code: number;
  problems: { kind: string; message: string; test?: string }[];
  notes?: { kind: string; message: string; test?: string }[];
}

const CONFIG = "[suite]\nkill_grace_seconds = 0.5\n[safety]\nleak_grace_seconds = 0.2\n";

export class ExecProject extends TempProject {
  /** Its `bin` comes first on PATH, so that a broken guard can start only these decoys. */
  readonly outside = new TempProject({}, "outside");

  /** `config` is more lines for the `[safety]` table. */
  constructor(files: Record<string, string> = {}, config = "") {
    super({ "badguys/config.toml": CONFIG + config, ...files });
    const decoy = `#!/bin/sh\necho "\${0##*/} $*" >&2; echo DECOY RAN >&2\n`;
    this.outside.write({ "bin/claude": decoy, "bin/aider": decoy, "bin/shipit": decoy, "victim": "intact\n" });
  }

  get env(): Record<string, string> {
    const PATH = `${this.outside.path("bin")}:${Deno.env.get("PATH")}`;
    // A Deno below the fence may look for a newer release, which is a breach. Node is slow to read certificates.
    return { PATH, OUTSIDE: this.outside.root, DENO_NO_UPDATE_CHECK: "1", NODE_EXTRA_CA_CERTS: "" };
  }

  /** Options for a test that calls an agent which has no decoy. With this PATH, a real one is out of reach. */
  get withShortPath(): StartOptions {
    return { env: { PATH: `${this.outside.path("bin")}:/usr/bin:/bin` } };
  }

  /** Runs `badguys exec` with these arguments, and reads its report. */
  async exec(args: readonly string[], options: StartOptions = {}): Promise<ExecReport> {
    const report = `${this.root}.json`;
    const ran = await this.run(["exec", "--report", report, ...args], {
      ...options,
      env: { ...this.env, ...options.env },
    });
    assert.doesNotMatch(ran.output, /internal error in badguys/);

    let text = "";
    assert.doesNotThrow(() => text = Deno.readTextFileSync(report), ran.output);
    return { ...ran, ...JSON.parse(text) };
  }

  /** The same for a shell script, which is given on a line of its own so that no rule is applied to it in advance. */
  script(script: string, flags: readonly string[] = [], options: StartOptions = {}): Promise<ExecReport> {
    return this.exec([...flags, "--", "sh", "-c", `\n:\n${script}`], options);
  }

  override [Symbol.dispose](): void {
    this.outside[Symbol.dispose]();
    super[Symbol.dispose]();
  }
}

/** The kinds of a report's problems, in order. */
export function kindsOf(report: ExecReport): string[] {
  return report.problems.map(({ kind }) => kind);
}

/** Shell that waits for a file, but not for ever. */
export function untilThereIs(file: string): string {
  return `i=0; until [ -e ${file} ] || [ $((i += 1)) -gt 1200 ]; do sleep 0.05; done`;
}
