import type { Project } from "../config/types.ts";
import type { ModuleLoader } from "../pool/module_loader.ts";
import type { Variant } from "./variants.ts";

/** What a format may use to read its files. */
export interface FormatContext {
  project: Project;
  /** For formats that must run a file to learn what it declares. */
  loader: ModuleLoader;
  jobs: number;
  /** Hears of what looks like a test, and is not run. */
  warn?(message: string): void;
}

/** Returns the tests of one file, or throws the Refusal that says what is wrong with it. */
export type FileReader = (file: string) => Variant[];

/** A way to write tests. */
export interface Format {
  /** The endings of its files, each with its dot. */
  extensions: readonly string[];
  /** Whether its files are tests only if `suite.transcripts` lists them, whatever their name. */
  mustBeListed?: boolean;
  /** Does what is quicker for all its files at once, and returns the function that then reads each. */
  open(files: readonly string[], context: FormatContext): FileReader | Promise<FileReader>;
}
