// `badguys NAME` runs the tests in the subfolder NAME. A subcommand of a later release must not take that away.
import { resolve } from "node:path";
import { Refusal } from "../base/errors.ts";
import { isWithin } from "../base/files.ts";
import { loadProject } from "../config/load.ts";
import { findTestFiles } from "../formats/test_files.ts";
import { InfoRequest, parseCommandLine } from "./arguments.ts";
import { RUN_COMMAND } from "./run_flags.ts";

/** Whether a command line is a whole `badguys run`: it has only that command's flags, and paths that hold tests. */
export function namesOnlyTests(args: readonly string[], cwd: string): boolean {
  try {
    const { flags, operands } = parseCommandLine(RUN_COMMAND, args);
    const project = loadProject({ cwd, configPath: flags.config });
    const { tests } = findTestFiles(project);

    const holdsTests = (place: string): boolean => tests.some((file) => isWithin(file, place));
    const bases = [cwd, project.testsDir, project.repoRoot];
    return operands.every((path) => bases.some((base) => holdsTests(resolve(base, path))));
  } catch (error) {
    if (error instanceof Refusal || error instanceof InfoRequest) return false;
    throw error;
  }
}
