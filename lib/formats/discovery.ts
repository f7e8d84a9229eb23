import { dirname, resolve } from "node:path";
import { combineRefusals, Refusal } from "../base/errors.ts";
import { displayPath, isWithin } from "../base/files.ts";
import { count } from "../base/text.ts";
import type { Pause } from "../base/time.ts";
import type { Project } from "../config/types.ts";
import { readsAsFalse } from "../model/schema.ts";
import type { ModuleLoader } from "../pool/module_loader.ts";
import type { LanePool } from "../pool/pool.ts";
import type { FileReader, Format, FormatContext } from "./format.ts";
import { nameErrors, nameFiles, renamed } from "./names.ts";
import { withSetups } from "./setup/apply.ts";
import { loadSetups } from "./setup/files.ts";
import { formatOf, testFileNames } from "./table.ts";
import { findTestFiles } from "./test_files.ts";
import { markdownFormat } from "./transcript/formats.ts";
import { stemOf, type Variant } from "./variants.ts";

/** What discovery needs besides the project. */
interface DiscoveryOptions {
  pool: LanePool;
  jobs: number;
  loader: ModuleLoader;
  warn(message: string): void;
  /** Chooses the files to read, if that need not be all. Nothing is then said of the others. */
  choose?(files: readonly string[]): readonly string[] | undefined;
  /** Awaited before each file. */
  pause?: Pause;
}

/** The tests of a file, or what is wrong with it. */
type FileReading = Variant[] | Refusal;

async function readFiles(
  files: readonly string[],
  context: FormatContext,
  pause?: Pause,
): Promise<Map<string, FileReading>> {
  const readers = new Map<Format | undefined, FileReader>();
  for (const [format, own] of Map.groupBy(files, formatOf)) readers.set(format, await format!.open(own, context));

  const read = (file: string): FileReading => {
    try {
      return readers.get(formatOf(file))!(file).map((variant) => withSetups(variant, context.project));
    } catch (error) {
      if (error instanceof Refusal) return error;
      throw error;
    }
  };

  const readings = new Map<string, FileReading>();
  for (const file of files) {
    await pause?.();
    readings.set(file, read(file));
  }
  return readings;
}

/** Tells the files that some test uses as data: those of its fixture, and its inputs. */
export function dataOf(variants: readonly Variant[], { testsDir }: Project): (path: string) => boolean {
  const fixtures = new Set(
    variants.flatMap(({ file, meta }) => meta.fixture ? resolve(dirname(file), meta.fixture) : []),
  );
  for (const { parsed } of variants.flatMap(({ setups = [] }) => setups)) {
    if (parsed.fixture !== undefined) fixtures.add(parsed.fixture);
  }
  fixtures.delete(testsDir);
  const inputs = new Set(variants.map(({ input }) => input?.file));
  return (path) => inputs.has(path) || fixtures.values().some((fixture) => isWithin(path, fixture));
}

/** Why a Markdown file is not run, if it is not. The tests folder may well hold notes under such a name. */
function whyNotes(file: string, reading: FileReading, otherStems: ReadonlySet<string>): string | undefined {
  if (Array.isArray(reading) && reading.length === 0) {
    return "it has no console block with a command under a ## heading";
  }
  return otherStems.has(stemOf(file)) ? "another test has its name, so it is taken for that one's notes" : undefined;
}

/** Finds and checks all the tests, in run order. Every error is reported at once, before any test runs. */
export async function discover(project: Project, options: DiscoveryOptions): Promise<Variant[]> {
  const { pool, jobs, loader, warn } = options;
  const show = (path: string): string => displayPath(path, project.repoRoot);
  const { tests: found, nearMisses, setups } = findTestFiles(project);
  const hasListed = project.config.suite.transcripts.length > 0;
  const listed = new Set(hasListed ? await (await import("./transcript/listed.ts")).listedTranscripts(project) : []);
  const files = [...new Set([...found, ...listed])];
  const chosen = options.choose?.(files);
  const wanted = chosen ?? files;
  if (wanted.length > 20) pool.warmUp(Math.min(jobs, Math.ceil(wanted.length / 20)));

  await loadSetups(setups, wanted, { project, loader, jobs }, warn);
  const readings = await readFiles(wanted, { project, loader, jobs, warn }, options.pause);
  const usable = [...readings.values()].flatMap((reading) => Array.isArray(reading) ? reading : []);
  const isData = dataOf(usable, project);
  // A fixture such as "." is a folder of tests as well.
  const isOnlyData = dataOf(usable.filter(({ meta }) => !/^[./]+$/.test(meta.fixture ?? "")), project);
  const isMarkdown = (file: string): boolean => formatOf(file) === markdownFormat;
  const otherStems = new Set(wanted.some(isMarkdown) ? found.filter((file) => !isMarkdown(file)).map(stemOf) : []);

  const passedOver = new Set<string>();
  for (const [file, reading] of readings) {
    if (!isMarkdown(file)) continue;
    const isOthersData = !listed.has(file) && isOnlyData(file);
    const reason = whyNotes(file, reading, listed.has(file) ? new Set() : otherStems);
    if (reason && !isOthersData) warn(`${show(file)} is not run: ${reason}`);
    if (reason || isOthersData) passedOver.add(file);
  }
  for (const path of chosen ? [] : nearMisses) {
    if (!isData(path)) warn(`${show(path)} is not run: a test's file is named ${testFileNames()}`);
  }

  // The name of a listed file depends on those of all the others.
  const names = nameFiles((hasListed ? files : wanted).filter((file) => !passedOver.has(file)), listed, show);
  const errors = nameErrors(new Map([...names].filter(([file]) => readings.has(file))), show);
  const variants: Variant[] = [];
  for (const [file, reading] of readings) {
    if (passedOver.has(file)) continue;
    if (reading instanceof Refusal) errors.push(reading);
    else for (const variant of reading) variants.push(renamed(variant, names.get(file)!));
  }

  if (errors.length > 0) {
    throw combineRefusals(`${count(errors.length, "error")} in the test files; nothing was run`, errors);
  }
  // Only a warning, since running a test that has always been skipped would change a suite's verdict.
  for (const file of new Set(variants.filter(({ meta }) => readsAsFalse(meta.skip)).map(({ file }) => file))) {
    warn(`${show(file)} is skipped, since a "false" in quotes is a reason to skip; to run it, remove the quotes`);
  }
  if (variants.length === 0 && !chosen) {
    throw new Refusal(
      `no tests found in ${show(project.testsDir)}`,
      `add a file named ${testFileNames()}`,
    );
  }
  return variants;
}
