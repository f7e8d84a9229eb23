import { dirname, join, relative } from "node:path";
import { attempt, displayPath } from "../../../base/files.ts";
import { readLink } from "../../../process/linux/procfs.ts";
import type { NamingContext, TestRunner } from "../runner.ts";

/** A package's name as `go test` prints it: its module's path, and its folder in the module. */
function importPath(folder: string): string | undefined {
  for (let root = folder; root !== dirname(root); root = dirname(root)) {
    const module = attempt(() => Deno.readTextFileSync(`${root}/go.mod`))?.match(/^\s*module\s+"?([^\s"]+)/m)?.[1];
    if (module) return join(module, relative(root, folder));
  }
  return undefined;
}

/** `go test` starts a binary for each package, in that package's folder. */
export function goTest({ cwd }: NamingContext): TestRunner {
  return {
    atStart(start) {
      const [program = "", ...args] = start.argv();
      if (!program.endsWith(".test") || !args.some((word) => word.startsWith("-test."))) return undefined;

      const folder = readLink(`/proc/${start.pid}/cwd`);
      return folder && (importPath(folder) ?? displayPath(folder, cwd));
    },
  };
}
