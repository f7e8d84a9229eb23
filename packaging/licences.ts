import { join } from "node:path";
import { entriesOf } from "../lib/base/files.ts";
import { fail, ROOT } from "./deno.ts";

interface ModuleGraph {
  modules: { npmPackage?: string }[];
  npmPackages: Record<string, { dependencies: string[]; localPath: string }>;
}

/** The licence texts of all the packages that end up in the bundle. They ask to travel with it. */
export function bundledLicences(): string {
  const { stdout } = new Deno.Command(Deno.execPath(), { args: ["info", "--json", "cli.ts"], cwd: ROOT }).outputSync();
  const { modules, npmPackages } = JSON.parse(new TextDecoder().decode(stdout)) as ModuleGraph;
  const used = new Set(modules.flatMap(({ npmPackage }) => npmPackage ?? []));
  for (const id of used) for (const dependency of npmPackages[id].dependencies) used.add(dependency);
  return [...used].sort().map((id) => {
    const folder = npmPackages[id].localPath;
    const file = entriesOf(folder).find(({ name }) => /^licen[cs]e/i.test(name));
    const { license } = JSON.parse(Deno.readTextFileSync(join(folder, "package.json"))) as { license?: string };
    const text = file ? Deno.readTextFileSync(join(folder, file.name)) : license ?? fail(`${id} names no licence`);
    return `${id}\n${"=".repeat(id.length)}\n\n${text.trim()}\n`;
  }).join("\n");
}
