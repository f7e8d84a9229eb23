// An editable install points at one checkout. In a second one, such as a git worktree, the tests would import the
// first, and no fix would have any effect. This plugin tells where the imported modules really are.
import { join } from "node:path";
import { isWithin, unlessMissing } from "../../base/files.ts";
import type { SourceTree } from "../source/source_tree.ts";
import type { TestInvocation } from "./invocation.ts";

const NAME = "badguys_origins";

const PLUGIN = `import os, sys

def pytest_sessionfinish():
    with open(os.path.join(os.path.dirname(__file__), "origins"), "a", encoding="utf-8", errors="replace") as out:
        for name, module in list(sys.modules.items()):
            if "." not in name and type(module) is type(sys) and vars(module).get("__file__"):
                if name not in getattr(sys, "stdlib_module_names", ()):
                    out.write(name + " " + os.path.realpath(module.__file__) + "\\n")
`;

/** Writes the plugin, and returns the flags and variables that load it. */
export function installPlugin(tempDir: string, pythonPath?: string): { flags: string[]; env: Record<string, string> } {
  const folder = join(tempDir, "plugin");
  Deno.mkdirSync(folder, { recursive: true });
  Deno.writeTextFileSync(join(folder, `${NAME}.py`), PLUGIN);
  Deno.writeTextFileSync(join(folder, "origins"), "");

  return { flags: ["-p", NAME], env: { PYTHONPATH: [pythonPath, folder].filter(Boolean).join(":") } };
}

/** Warns of each of the project's own modules that the last run imported from elsewhere. */
export function warnOfForeignModules(invocation: TestInvocation, tree: SourceTree): void {
  const origins = unlessMissing(() => Deno.readTextFileSync(join(invocation.context.tempDir, "plugin/origins"))) ?? "";

  for (const [, name, path] of origins.matchAll(/^(\S+) (.+)$/gm)) {
    const places = ["", "src/", "lib/", "python/"].flatMap((top) => [`${top}${name}.py`, `${top}${name}/__init__.py`]);
    const isElsewhere = !isWithin(path, tree.root) || !tree.find(path);
    if (isElsewhere && places.some((place) => tree.find(place))) invocation.warnOfOtherCheckout(name, path);
  }
}
