// A throwaway project on disk, and the real CLI run in it.
import assert from "node:assert/strict";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { removeTree } from "../../lib/base/files.ts";
import { PERMISSIONS } from "../../lib/base/locate.ts";
import { bundledCli } from "./bundled_cli.ts";

/** The root of the badguys checkout. */
export const ROOT = fileURLToPath(new URL("../..", import.meta.url)).replace(/\/$/, "");

/** The command that starts the CLI from source. */
export const SOURCE_CLI = [Deno.execPath(), "run", "--quiet", "--no-prompt", ...PERMISSIONS, join(ROOT, "cli.ts")];

/** The command that starts the CLI. Set SELFTEST_FROM_SOURCE=1 for stack traces that name the source files. */
export const CLI = Deno.env.get("SELFTEST_FROM_SOURCE") ? SOURCE_CLI : await bundledCli(ROOT);

/** No self-test waits longer than this for a command, however loaded the machine is. */
const GIVE_UP_MS = 240_000;

const GIT_IDENTITY = {
  GIT_AUTHOR_NAME: "tester",
  GIT_AUTHOR_EMAIL: "tester@example.invalid",
  GIT_COMMITTER_NAME: "tester",
  GIT_COMMITTER_EMAIL: "tester@example.invalid",
  GIT_CONFIG_GLOBAL: "/dev/null",
};

export interface Ran {
  code: number;
  signal: string | null;
  stdout: string;
  stderr: string;
  /** Both streams. */
  output: string;
}

export interface StartOptions {
  /** Relative to the project. */
  cwd?: string;
  env?: Record<string, string>;
  /** In a process group of its own. */
  detached?: boolean;
}

export interface Started {
  pid: number;
  finished: Promise<Ran>;
}

export interface TestReport {
  name: string;
  file: string;
  status: "passed" | "failed" | "skipped";
  skip_reason?: string;
  duration_ms: number;
  log: string;
  problems: { kind: string; message: string }[];
  notes?: string[];
}

export interface Report extends Ran {
  schema_version: number;
  success: boolean;
  error?: string;
  tests: TestReport[];
  /** The test with this name, which must be there. */
  test(name: string): TestReport;
}

/** This process's environment, less what would change how badguys or git behaves. */
function cleanEnv(): Record<string, string> {
  const unwanted = /^(?:GIT_|GITHUB_|GASTOWN_|BADGUYS_|npm_|INIT_CWD$)/;
  return Object.fromEntries(Object.entries(Deno.env.toObject()).filter(([name]) => !unwanted.test(name)));
}

/** Starts any command, and collects its output. */
export function start(argv: readonly string[], cwd: string, options: Omit<StartOptions, "cwd"> = {}): Started {
  const child = new Deno.Command(argv[0], {
    args: argv.slice(1),
    cwd,
    env: { ...cleanEnv(), ...options.env },
    clearEnv: true,
    detached: options.detached,
    stdin: "null",
    stdout: "piped",
    stderr: "piped",
  }).spawn();
  const giveUp = setTimeout(() => child.kill("SIGKILL"), GIVE_UP_MS);
  const finished = child.output().then(({ code, signal, ...streams }) => {
    const [stdout, stderr] = [streams.stdout, streams.stderr].map((bytes) => new TextDecoder().decode(bytes));
    return { code, signal, stdout, stderr, output: stdout + stderr };
  }).finally(() => clearTimeout(giveUp));
  return { pid: child.pid, finished };
}

/** Declare it with `using`. Files are given by path; one that starts with `#!` is made executable. */
export class TempProject implements Disposable {
  readonly root: string;
  readonly #top = Deno.realPathSync(Deno.makeTempDirSync({ prefix: "selftest-" }));

  constructor(files: Record<string, string | Uint8Array> = {}, folderName = "project") {
    this.root = join(this.#top, folderName);
    Deno.mkdirSync(this.root);
    this.write(files);
  }

  path(relative: string): string {
    return join(this.root, relative);
  }

  write(files: Record<string, string | Uint8Array>): void {
    for (const [relative, content] of Object.entries(files)) {
      Deno.mkdirSync(dirname(this.path(relative)), { recursive: true });
      const isScript = typeof content === "string" && content.startsWith("#!");
      const bytes = typeof content === "string" ? new TextEncoder().encode(content) : content;
      Deno.writeFileSync(this.path(relative), bytes, { mode: isScript ? 0o755 : 0o644 });
    }
  }

  read(relative: string): string {
    return Deno.readTextFileSync(this.path(relative));
  }

  has(relative: string): boolean {
    try {
      return Boolean(Deno.lstatSync(this.path(relative)));
    } catch {
      return false;
    }
  }

  /** Runs git here, which must succeed, and returns its output. */
  async git(...args: string[]): Promise<string> {
    const ran = await start(["git", ...args], this.root, { env: GIT_IDENTITY }).finished;
    assert.equal(ran.code, 0, ran.output);
    return ran.stdout.trim();
  }

  /** Makes the project a repo, with all its files in one commit. */
  async commitAll(): Promise<void> {
    // One shell, since it is costly to fork a process as large as this one.
    const script = `[ -e .git ] || git init -q -b main; git add -A
      exec git -c maintenance.auto=false commit -q --allow-empty -m "Set up"`;
    const ran = await start(["sh", "-ec", script], this.root, { env: GIT_IDENTITY }).finished;
    assert.equal(ran.code, 0, ran.output);
  }

  start(args: readonly string[] = [], { cwd = ".", ...options }: StartOptions = {}): Started {
    return start([...CLI, ...args], this.path(cwd), options);
  }

  run(args: readonly string[] = [], options: StartOptions = {}): Promise<Ran> {
    return this.start(args, options).finished;
  }

  /** Runs the suite with `--format json`. */
  async report(args: readonly string[] = [], options: StartOptions = {}): Promise<Report> {
    const ran = await this.run([...args, "--format", "json"], options);
    assert.ok(ran.stdout.startsWith("{"), ran.output);
    const report = JSON.parse(ran.stdout) as Report;
    const test = (name: string): TestReport =>
      report.tests.find((one) => one.name === name) ?? assert.fail(`no test ${name} in:\n${ran.output}`);
    return { ...ran, ...report, test };
  }

  [Symbol.dispose](): void {
    removeTree(this.#top);
  }
}

/** The files of a suite: its config, and tests by their path under the tests folder. */
export function suite(config: string, tests: Record<string, string | Uint8Array>): Record<string, string | Uint8Array> {
  const files = Object.entries(tests).map(([path, content]) => [`badguys/tests/${path}`, content]);
  return { "badguys/config.toml": config, ...Object.fromEntries(files) };
}

/** A TypeScript test for `suite`. `fields` is the inside of its TEST, and `top` stands above that. */
export function tsTest(name: string, fields: string, top = ""): Record<string, string> {
  return {
    [`${name}.ts`]: `${top}\nexport const TEST = { name: ${JSON.stringify(name.split("/").at(-1))}, ${fields} };\n`,
  };
}
