// What the two transcript formats have in common: commands become a step, and results go back into the file.
import type { Project } from "../../config/types.ts";
import type { ParsedStep } from "../../model/plan.ts";
import type { Exchange, TranscriptDialect } from "../../model/transcript.ts";
import { type SetupFile, setupsOf } from "../setup/files.ts";
import type { Variant } from "../variants.ts";
import type { TranscriptFile, WrittenExchange } from "./file.ts";

/** The step that runs some commands of a file. */
export function transcriptStep(
  { path }: TranscriptFile,
  dialect: TranscriptDialect,
  written: readonly Exchange[],
): ParsedStep<"transcript"> {
  const exchanges = written.map(({ line, command, script, expected }) => ({ line, command, script, expected }));
  return { kind: "transcript", dialect, exchanges, source: { file: path, line: exchanges[0]?.line } };
}

/** Transcripts work in scratch, whatever the config says, unless a set-up file above them chooses. */
export function defaultWorkdir(file: string, project: Project): { workdir?: "scratch" } {
  const chooses = (setup: SetupFile): boolean => setup.read(["target"]).defaults.workdir !== undefined;
  return setupsOf(file, project).some(chooses) ? {} : { workdir: "scratch" };
}

/** A variant that can be updated in its file. */
export function updatable(variant: Variant, file: TranscriptFile, exchanges: readonly WrittenExchange[]): Variant {
  return { ...variant, update: (rewrites) => file.update(variant.name, exchanges, rewrites) };
}
