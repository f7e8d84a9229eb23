import { basename, dirname, join, relative, resolve } from "node:path";
import { reasonOf, Refusal, UsageError } from "../base/errors.ts";
import { attempt, displayPath, entryAt, isFolder } from "../base/files.ts";
import { indent, printable, shellLine } from "../base/text.ts";
import { loadProject } from "../config/load.ts";
import type { Project } from "../config/types.ts";
import { findTestFiles } from "../formats/test_files.ts";
import { tomlVariants } from "../formats/toml.ts";
import { stemOf } from "../formats/variants.ts";
import { parseTomlText } from "../input/toml_file.ts";
import { runnerCommand } from "../model/job.ts";
import { withPlaceholders } from "../model/recording.ts";
import { libc } from "../process/libc.ts";
import { stderr, stdout } from "../report/output.ts";
import { describeWithKind } from "../report/wording.ts";
import { parseCommandLine } from "./arguments.ts";
import { schemaLine, usesSchemas } from "./editor_schemas.ts";
import type { CommandContext } from "./main.ts";
import { testText } from "./record/test_text.ts";
import { runOnce } from "./record/trial.ts";
import { CONFIG_FLAG } from "./run_flags.ts";

const COMMAND = {
  name: "record",
  usage: "badguys record [OPTIONS] -- COMMAND...",
  about:
    `Runs a command once as a test would, in a folder of its own, and writes a test that expects the same exit code,
output and changes. It overwrites nothing.`,
  flags: {
    name: { value: "NAME", help: "Write test_NAME.toml; by default the name comes from the command" },
    fixture: { value: "DIR", help: "A folder of input files, which is copied for each run" },
    config: CONFIG_FLAG,
  },
} as const;

const STREAMS = ["stdout", "stderr"] as const;
const LONGEST_NAME = 40;
const BYTES_WAITING = Deno.build.os === "darwin" ? 0x4004667fn : 0x541bn; // FIONREAD

function snapshotPath(file: string, stream: string): string {
  return join(dirname(file), `${stemOf(file)}.step1.${stream}.snap`);
}

/** The path of the new test. A name that was typed must be free, and one that was made up gets a number. */
function chooseFile(typed: string | undefined, [program, ...args]: readonly string[], project: Project): string {
  const { testsDir, repoRoot } = project;
  const existing = isFolder(testsDir) ? findTestFiles(project).tests : [];
  const fileOf = (name: string): string => join(testsDir, `test_${name}.toml`);
  const rivalOf = (file: string): string | undefined =>
    existing.find((other) => stemOf(other) === stemOf(file)) ??
      [file, ...STREAMS.map((stream) => snapshotPath(file, stream))].find(entryAt);

  if (typed !== undefined) {
    const name = typed.replace(/^test_|\.toml$/g, "");
    if (!/^[\p{L}\p{N}_.-]{1,60}$/u.test(name)) {
      throw new UsageError(`--name: "${typed}" is not a valid name`, "use up to 60 letters, digits, _, . and -");
    }
    const rival = rivalOf(fileOf(name));
    if (rival) {
      throw new Refusal(`${displayPath(rival, repoRoot)} exists already`, "choose another --name, or delete it");
    }
    return fileOf(name);
  }

  const words = [basename(program), ...args].join(" ").toLowerCase().match(/[a-z0-9]+/g) ?? ["command"];
  const name = words.join("_").slice(0, LONGEST_NAME).replace(/_$/, "");
  let file = fileOf(name);
  for (let number = 2; rivalOf(file); number++) file = fileOf(`${name}_${number}`);
  return file;
}

/** `./tool` is the fixture's copy if it has one, and else the user's. Arguments always mean files in scratch. */
function anchored([program, ...args]: readonly string[], cwd: string, fixture: string | undefined): string[] {
  const isInFixture = fixture !== undefined && !program.startsWith("..") && entryAt(resolve(fixture, program));
  return [program.includes("/") && !isInFixture ? resolve(cwd, program) : program, ...args];
}

/** The command as the test spells it, so that it also runs in another checkout. */
function portableArgv(argv: readonly string[], project: Project): string[] {
  const runner = runnerCommand(project);
  const isRunner = runner.every((word, index) => word === argv[index]);
  const words = argv.slice(isRunner ? runner.length : 0);
  return [
    ...isRunner ? ["{{runner}}"] : [],
    ...words.map((word) => withPlaceholders(word, { repo_root: project.repoRoot })),
  ];
}

/** The commonest slip is to name a file that the user can see, and the command cannot. */
function warnOfUnseenFiles(args: readonly string[], cwd: string, fixture: string | undefined): void {
  const isIn = (folder: string | undefined, path: string): boolean =>
    folder !== undefined && Boolean(attempt(() => entryAt(resolve(folder, path))));
  const unseen = args.find((word) => !/^(?:\/|[./]*$)/.test(word) && isIn(cwd, word) && !isIn(fixture, word));
  if (unseen === undefined) return;
  const advice = "put it in a folder for --fixture, or give its absolute path";
  stderr.line(printable(`warning: the command ran in a folder of its own, where there is no ${unseen}; ${advice}`));
}

function warnOfUnreadInput(): void {
  const waiting = new Int32Array(1);
  if (Deno.stdin.isTerminal() || libc.ioctl(0, BYTES_WAITING, waiting) !== 0 || waiting[0] === 0) return;
  stderr.line("warning: the command got no input, and not what was piped in; add it to the test as stdin");
}

/** A test that does not load would stop the whole suite. */
function checkLoads(text: string, file: string, project: Project): void {
  try {
    tomlVariants(parseTomlText(text, displayPath(file, project.repoRoot)), file, project);
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    const message = `nothing was written, since a test cannot say what the command did:\n${error.message}`;
    throw new Refusal(message, "write this test by hand, or record the command inside sh -c");
  }
}

/** Writes all the files or none. */
function createFiles(files: ReadonlyMap<string, string>): void {
  const created: string[] = [];
  for (const [path, text] of files) {
    try {
      Deno.mkdirSync(dirname(path), { recursive: true });
      Deno.openSync(path, { write: true, createNew: true }).close();
      created.push(path);
      Deno.writeTextFileSync(path, text);
    } catch (error) {
      for (const own of created) attempt(() => Deno.removeSync(own));
      throw new Refusal(`cannot create ${path}: ${reasonOf(error)}`, "make the tests folder writable, with room");
    }
  }
}

function fixtureFolder(typed: string | undefined, cwd: string): string | undefined {
  if (typed === undefined) return undefined;
  if (typed !== "" && isFolder(resolve(cwd, typed))) return Deno.realPathSync(resolve(cwd, typed));
  throw new Refusal(`--fixture ${typed}: not a folder`, "name the folder that holds the command's input files");
}

/** `badguys record`. */
export async function main({ args, cwd, command, signal }: CommandContext): Promise<number> {
  const { flags, operands } = parseCommandLine(COMMAND, args);
  if (!operands[0]) throw new UsageError("record needs a command", "write, say, badguys record -- sort missing.txt");

  const project = loadProject({ cwd, configPath: flags.config });
  const { repoRoot, configPath, config } = project;
  const file = chooseFile(flags.name, operands, project);
  const folder = fixtureFolder(flags.fixture, cwd);
  const fixture = folder && (relative(dirname(file), folder) || ".");
  const argv = anchored(operands, cwd, folder);

  const { status, problems, skipReason, recording } = await runOnce({ file, argv, fixture }, project, signal);
  if (status !== "passed" || !recording) {
    for (const problem of problems) stderr.line(describeWithKind({ ...problem, step: undefined }, stderr.paint));
    const outcome = status === "skipped" ? `be skipped (${skipReason})` : "fail";
    throw new Refusal(`nothing was written, since the test would ${outcome}`, "mend that, then record it again");
  }

  const text = testText(
    { argv: portableArgv(argv, project), fixture, isActionable: config.suite.actionable },
    recording,
  );
  checkLoads(text, file, project);
  const files = new Map([[file, (usesSchemas(configPath, repoRoot) ? schemaLine("test", file, repoRoot) : "") + text]]);
  for (const stream of STREAMS) {
    const output = recording[stream];
    if ("snapshot" in output) files.set(snapshotPath(file, stream), output.snapshot);
  }
  createFiles(files);

  warnOfUnseenFiles(operands.slice(1), cwd, folder);
  warnOfUnreadInput();
  for (const path of files.keys()) stdout.line(printable(`created ${displayPath(path, cwd)}`));
  stdout.line(indent(printable(text.trimEnd()), "    "));
  const rerun = [...command, ...flags.config === undefined ? [] : ["--config", flags.config], displayPath(file, cwd)];
  stdout.line(printable(`Check that this is what should happen, then run it with: ${shellLine(rerun)}`));
  return 0;
}
