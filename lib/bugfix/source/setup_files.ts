// The files that a test runner's config loads before the tests. They can make any assertion pass.
import { dirname, join } from "node:path";
import { languageOf, scriptModule } from "./languages.ts";
import type { SourceTree } from "./source_tree.ts";

const CONFIG = /(?:^|\/)(?:(?:vite|vitest|jest)\.[^/]*|package\.json|\.mocharc[^/]*|deno\.jsonc?|conftest\.py)$/;
const PYTEST_CONFIG = /(?:^|\/)(?:\.?pytest\.(?:ini|toml)|tox\.ini|setup\.cfg|pyproject\.toml)$/;

const SETUP_KEYS = [
  "setupFiles(?:AfterEnv)?",
  "global(?:Setup|Teardown)",
  "(?:testE|snapshotE|e)nvironment",
  "snapshot(?:Serializers|Resolver)",
  "(?:testR|r)unner",
  "reporters",
  "testResultsProcessor",
  "preset",
  "pytest_plugins",
].join("|");

/** A key and its value: a list, or the rest of the line up to the next key. A name alone is short for `name: name`. */
const SETTING = new RegExp(`\\b(?:${SETUP_KEYS})["']?\\s*[:=]\\s*(\\[[^\\]]*\\]|.*?(?=,\\s*["']?\\w+["']?:|$))`, "gm");

/** The rest of a command that starts a test tool, and the flags in it that load a file. */
const TEST_COMMAND = /\b(?:node|tsx|deno|mocha|jest|vitest|NODE_OPTIONS)\b[^&|;\n]*/g;
const PRELOAD_FLAG = /[\s"'=](?:--(?:import|require|preload|loader|setupFiles\w*|config)|-[rc])[= ]([\w./@-]+)/g;
const PYTEST_PLUGIN_FLAG = /[\s"'=]-p["', ]+([\w.]+)/g;

function stringsIn(code: string): string[] {
  return [...code.matchAll(/["'`]([^"'`\n]+)["'`]/g)].map(([, text]) => text);
}

/** What a config gives its set-up keys, directly or through a constant. */
function namesIn(text: string): string[] {
  const values = [...text.matchAll(SETTING)].map(([, value]) => value);
  const words = new Set(values.join(" ").match(/\w+/g));
  const constants = [...text.matchAll(/\b(?:const|let|var) (\w+) = (\[[^\]]*\]|.*)/g)]
    .filter(([, name]) => words.has(name)).map(([, , value]) => value);

  const commands = text.match(TEST_COMMAND)?.join(" ") ?? "";
  const flagged = [...commands.matchAll(PRELOAD_FLAG), ...text.matchAll(PYTEST_PLUGIN_FLAG)].map(([, name]) => name);

  return [...[...values, ...constants].flatMap(stringsIn), ...flagged];
}

function filesNamed(name: string, config: string, tree: SourceTree): string[] {
  const path = name.replace(/^(?:<rootDir>|\$\{\w+\})\//, "");
  const exact = tree.find(join(dirname(config), path)) ?? tree.find(path);
  if (exact) return [exact];

  const isPython = config.endsWith(".py") || PYTEST_CONFIG.test(config);

  // A bare word, as in `environment: "node"`, names a package.
  if (!isPython && !path.includes("/")) return [];

  const module = path.replaceAll(".", "/");
  const paths = isPython ? [module, `*/${module}`] : scriptModule(`./${path}`, config);
  return tree.resolve(paths, languageOf(isPython ? "a.py" : "a.js")!);
}

/** The set-up files that the project's configs or `testCmd` name, and what nothing but those imports. */
export function setupFilesOf(tree: SourceTree, testCmd: readonly string[]): Set<string> {
  const configs = tree.files.filter((file) => (CONFIG.test(file) || PYTEST_CONFIG.test(file)) && !/\.md$/.test(file));
  const found = new Set(configs);
  for (const name of namesIn(testCmd.join(" "))) {
    filesNamed(name, "package.json", tree).forEach((file) => found.add(file));
  }

  // A set grows while it is walked.
  for (const file of found) {
    // Mocha's config names a set-up file under `require`, which in package.json is the project's own entry point.
    const mocha = file.includes(".mocharc") ? tree.text(file).match(/[\w./-]+\.[cm]?[jt]s\b/g) : [];
    for (const name of mocha ?? []) filesNamed(name, file, tree).forEach((named) => found.add(named));

    if (CONFIG.test(file) || PYTEST_CONFIG.test(file) || /config|shared|preset/.test(file)) {
      for (const name of namesIn(tree.text(file))) filesNamed(name, file, tree).forEach((named) => found.add(named));
    }

    // A conftest.py often imports the very code under test, for its fixtures.
    if (file.endsWith(".py")) continue;

    for (const imported of tree.importsOf(file)) {
      if (tree.importersOf(imported).every((importer) => found.has(importer))) found.add(imported);
    }
  }

  return found;
}
