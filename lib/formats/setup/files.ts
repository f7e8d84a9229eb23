// Finds and reads the set-up files of a suite.
import { basename, dirname, resolve } from "node:path";
import { isTable } from "../../base/data.ts";
import { displayPath, isWithin } from "../../base/files.ts";
import type { Project } from "../../config/types.ts";
import { TOML } from "../../input/schema.ts";
import { readTomlFile } from "../../input/toml_file.ts";
import { refusalAt, validate } from "../../input/validate.ts";
import { runnerCommand, type SetupDeclaration } from "../../model/job.ts";
import { capturesIn, lateMark, markKnown, sceneNames } from "../../model/late_values.ts";
import type { ParsedSetup } from "../../model/plan.ts";
import { isSetupFile, type Setup, SETUP_LISTS } from "../../model/scene_types.ts";
import { setupSchema } from "../../model/schema.ts";
import type { Step } from "../../model/step_types.ts";
import { parseSteps } from "../../model/syntax/steps.ts";
import type { TestMeta } from "../../model/types.ts";
import { refusalOf } from "../code.ts";
import type { FormatContext } from "../format.ts";
import { expandPlaceholders, placeholdersIn } from "../placeholders.ts";

/** The names that a file declares for those that build on it. */
interface Declared {
  stubs: string[];
  servers: string[];
  /** The placeholders that get their values while a test runs. */
  late: string[];
}

/** One set-up file. */
export interface SetupFile {
  file: string;
  /** With those of the files above it. */
  declared: Declared;
  hasOnce: boolean;
  usesTarget: boolean;
  /** Its defaults for a test, and what the lane does with it. */
  read(targetCommand?: readonly string[]): { defaults: TestMeta; parsed: ParsedSetup };
}

const NOTHING_DECLARED: Declared = { stubs: [], servers: [], late: sceneNames({}) };

const loaded = new WeakMap<Project, SetupFile[]>();
let schema: ReturnType<typeof setupSchema> | undefined;

/** Adds what some unchecked data declares: a set-up file's, or a test's. */
export function declaredIn(
  data: { stubs?: unknown; servers?: unknown },
  captures: string[],
  outer: Declared,
): Declared {
  const [stubs, servers] = [data.stubs, data.servers].map((table) => isTable(table) ? table : {});
  return {
    stubs: [...new Set([...outer.stubs, ...Object.keys(stubs)])],
    servers: [...new Set([...outer.servers, ...Object.keys(servers)])],
    late: [...new Set([...outer.late, ...sceneNames(servers), ...captures])],
  };
}

/** The values that stand in for those placeholders until then. */
export function lateMarks({ late }: Declared): Record<string, string> {
  return Object.fromEntries(late.map((name) => [name, lateMark(name)]));
}

/** Test code has no placeholders, but needs a way to say `{{home}}` in fields that are read before it runs. */
export function markScene<Meta extends TestMeta>(meta: Meta, { late }: Declared): Meta {
  const fields = Object.entries(meta).filter(([key]) => ["env", "path", "servers"].includes(key));
  return { ...meta, ...markKnown(Object.fromEntries(fields), (name) => name === "scratch" || late.includes(name)) };
}

function split(setup: Setup, file: string, isCode: boolean): ReturnType<SetupFile["read"]> {
  const { once: _once, before: _before, after: _after, fixture, stubs, cleanupPaths, agentProbes, ...rest } = setup;
  const { description: _description, servers, ...defaults } = rest;
  const parsed: ParsedSetup = { file, isCode, stubs, servers, cleanupPaths, agentProbes };
  if (fixture !== undefined) parsed.fixture = resolve(dirname(file), fixture);

  for (const list of SETUP_LISTS) {
    if (setup[list]) parsed[list] = parseSteps(setup[list] as Step[], { file, keys: [list] });
  }
  return { defaults, parsed };
}

function readToml(file: string, outer: Declared, project: Project): SetupFile {
  const label = displayPath(file, project.repoRoot);
  const { data, text } = readTomlFile(file, label);
  const source = { label, toml: text };
  const declared = declaredIn(data, capturesIn([data.once, data.before]), outer);
  const own = declaredIn({}, capturesIn([data.after]), declared);
  const usesTarget = placeholdersIn(data).includes("target");

  const readings = new Map<unknown, ReturnType<SetupFile["read"]>>();
  const read: SetupFile["read"] = (target) => {
    const key = usesTarget ? JSON.stringify(target) : "";
    if (readings.has(key)) return readings.get(key)!;

    const values = {
      // Late too, so that the file is checked once and not for each test.
      scratch: lateMark("scratch"),
      repo_root: project.repoRoot,
      test_dir: dirname(file),
      issue_id: project.config.suite.issueId,
      runner: runnerCommand(project),
      target,
      ...lateMarks(own),
    };
    const setup = validate(schema ??= setupSchema(TOML), expandPlaceholders(data, values, source), source);
    readings.set(key, split(setup, file, false));
    return readings.get(key)!;
  };

  if (usesTarget && Object.keys(project.config.targets).length === 0) {
    throw refusalAt(source, [], "{{target}} has no value", "add a table such as [targets.NAME] to the config");
  }
  const { parsed } = read(Object.values(project.config.targets)[0]?.cmd);
  return { file, declared, usesTarget, hasOnce: Boolean(parsed.once?.length), read };
}

async function readCode(file: string, outer: Declared, context: FormatContext): Promise<SetupFile | undefined> {
  const { declarations: [declaration], problems: [problem] } = await context.loader.load([file]);
  const error = declaration && "error" in declaration ? declaration.error : problem;
  if (error) {
    const prefix = error === problem ? `${displayPath(file, context.project.repoRoot)}: cannot be loaded: ` : "";
    throw refusalOf(error, prefix);
  }

  const { meta, setup } = declaration as { meta: Setup; setup?: SetupDeclaration };
  if (!setup) return undefined;
  const declared = declaredIn(meta, setup.captures, outer);
  const reading = split(markScene(meta, declared), file, true);
  return { file, declared, usesTarget: false, hasOnce: setup.hasOnce, read: () => reading };
}

/** The set-up files that apply to a test, outermost first. One outside the tests folder gets that folder's own. */
export function setupsOf(testFile: string, project: Project): SetupFile[] {
  const place = isWithin(testFile, project.testsDir) ? testFile : project.testsDir;
  return loaded.get(project)?.filter(({ file }) => isWithin(place, dirname(file))) ?? [];
}

/** What those files declare. */
export function declaredFor(testFile: string, project: Project): Declared {
  return setupsOf(testFile, project).at(-1)?.declared ?? NOTHING_DECLARED;
}

/** Reads the set-up files that apply to some tests, for `setupsOf` to find. Throws at the first that is wrong. */
export async function loadSetups(
  files: readonly string[],
  testFiles: readonly string[],
  context: FormatContext,
  warn: (message: string) => void,
): Promise<void> {
  const { project } = context;
  const setups: SetupFile[] = [];
  loaded.set(project, setups);

  // Outermost first, and within one folder TOML first.
  const rank = (file: string): number => 2 * dirname(file).length + Number(!file.endsWith(".toml"));
  for (const file of files.toSorted((left, right) => rank(left) - rank(right))) {
    const folder = dirname(file);
    if (folder !== project.testsDir && !testFiles.some((test) => isWithin(test, folder))) continue;

    const shown = displayPath(file, project.repoRoot);
    if (!isSetupFile(file)) {
      warn(`${shown} is not applied: a set-up file is named _setup.toml or _setup.ts, not ${basename(file)}`);
      continue;
    }

    const outer = declaredFor(file, project);
    const setup = file.endsWith(".toml") ? readToml(file, outer, project) : await readCode(file, outer, context);
    if (setup) setups.push(setup);
    else warn(`${shown} is not applied: it exports no SETUP`);
  }
}
