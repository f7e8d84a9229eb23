// What a JavaScript project's own files say about how its tests run.
import { dirname, join } from "node:path";
import { attempt, isFile, isWithin } from "../../base/files.ts";
import { isTestFile } from "../model/test_files.ts";
import type { SourceTree } from "../source/source_tree.ts";
import type { TestInvocation } from "./invocation.ts";

/** The names that vitest and jest collect by default. */
export const SCRIPT_TEST = /(?:(?:^|[/.])(?:test|spec)|(?:^|\/)__tests__\/.*)\.[cm]?[jt]sx?$/;

type ScriptTool = "vitest" | "jest" | "node";

const STARTS: Record<ScriptTool, RegExp> = {
  vitest: /(?:^|[\s/])vitest(?:\.mjs)?(?:\s|$)/,
  jest: /(?:^|[\s/])jest(?:\.js)?(?:\s|$)/,
  node: /(?:^|\s)(?:node|tsx)\s(?:.*\s)?--test(?:\s|$)/,
};

interface Manifest {
  name?: string;
  scripts?: Record<string, unknown>;
  dependencies?: object;
  devDependencies?: object;
}

function manifestOf(tree: SourceTree, file = "package.json"): Manifest {
  return attempt(() => JSON.parse(Deno.readTextFileSync(join(tree.root, file)).replace(/^\uFEFF/, ""))) ?? {};
}

/** The single commands of the `test` script, then those of `test:unit` and its like. */
function testCommands(tree: SourceTree): string[] {
  const { scripts = {} } = manifestOf(tree);
  const names = ["test", "test:unit", "unit", ...Object.keys(scripts).filter((name) => name.startsWith("test"))];
  return names.flatMap((name) => String(scripts[name] ?? "").split(/&&|\|\||[;|]/));
}

/** The tool that runs the project's tests: the one that its scripts start, or else one that it depends on. */
export function scriptToolOf(tree: SourceTree): ScriptTool | undefined {
  const tools = Object.keys(STARTS) as ScriptTool[];
  const started = testCommands(tree).map((command) => tools.find((tool) => STARTS[tool].test(command))).find(Boolean);
  if (started) return started;
  if (tree.find("deno.json") || tree.find("deno.jsonc")) return undefined;

  const { dependencies, devDependencies } = manifestOf(tree);
  const installed = (["vitest", "jest"] as const).find((tool) => tool in { ...dependencies, ...devDependencies });
  if (installed) return installed;

  const texts = tree.files.filter((file) => /\.[cm]?[jt]s$/.test(file) && isTestFile(file)).map((file) =>
    tree.text(file)
  );
  const isForNode = texts.some((text) => /["']node:test["']/.test(text)) &&
    !texts.some((text) => /\bDeno\./.test(text));
  return isForNode ? "node" : undefined;
}

/** How the project's test script starts a tool. */
interface ScriptCommand {
  /** `env` with the variables that it sets; empty if there are none. */
  prefix: string[];
  /** All its other words. */
  words: string[];
}

/** The command of the project's test script that starts a tool. */
export function scriptCommand(tree: SourceTree, tool: ScriptTool): ScriptCommand {
  const command = testCommands(tree).find((command) => STARTS[tool].test(command)) ?? "";
  const all = (command.match(/(?:"[^"]*"|'[^']*'|\S)+/g) ?? []).map((word) =>
    word.replace(/"([^"]*)"|'([^']*)'/g, "$1$2")
  );
  const variables = all.filter((word) => /^[A-Z_][A-Z\d_]*=/.test(word));

  return {
    prefix: variables.length > 0 ? ["env", ...variables.map((word) => word.replace(/\$\{?NODE_OPTIONS\}?/, ""))] : [],
    words: all.filter((word) => !variables.includes(word)),
  };
}

/** The flags among some words that are `switches`, or that are `options`, along with their values. */
export function flagsAmong(words: readonly string[], switches: RegExp, options: RegExp): string[] {
  return words.flatMap((word, index) => {
    if (options.test(word)) return words.slice(index, index + 2);
    return switches.test(word) || options.test(word.split("=")[0]) ? [word] : [];
  });
}

/** A tool in the nearest `node_modules` that has it; else its bare name. Nothing is ever downloaded. */
export function installedTool(name: string, repoRoot: string): string {
  for (let folder = repoRoot;; folder = dirname(folder)) {
    const path = join(folder, "node_modules/.bin", name);
    if (isFile(path)) return folder === repoRoot ? `node_modules/.bin/${name}` : path;
    if (folder === dirname(folder)) return name;
  }
}

/** Warns of the project's own packages that `node_modules` links to another checkout. */
export function warnOfLinkedPackages(invocation: TestInvocation, tree: SourceTree): void {
  for (const file of tree.files.filter((file) => /(?:^|\/)package\.json$/.test(file))) {
    const { name } = manifestOf(tree, file);
    const real = name && attempt(() => Deno.realPathSync(join(tree.root, "node_modules", name)));
    if (real && !isWithin(real, tree.root) && !real.includes("/node_modules/")) {
      invocation.warnOfOtherCheckout(name, real);
    }
  }
}
