// Runs the examples of one page, top to bottom, in a fresh project:
// - A block whose first line is a comment that holds only a path is written to that path.
// - A `console` block is run. The lines under a command must be in its output, in order; with none, it must exit 0.
// - A `toml` block that starts with a config table must be a valid config.
// - At the end no test may fail, but those whose name ends in `_fails`, which must.
import assert from "node:assert/strict";
import { dirname } from "node:path";
import { shellLine } from "../../lib/base/text.ts";
import { configSchema } from "../../lib/config/schema.ts";
import { readTomlFile } from "../../lib/input/toml_file.ts";
import { validate } from "../../lib/input/validate.ts";
import { CLI, start, TempProject } from "../support/project.ts";
import { type Block, fencedBlocks } from "./markdown.ts";
import { exchangesOf, firstMissing } from "./transcript.ts";

const PATH_COMMENT = /^(?:#|\/\/) (\w[\w-]*(?:[./]+[\w-]+)+)\n/;
const CONFIG_TABLE = /^(?:\s*#.*\n)*\s*\[(?:suite|lock|guard|filters|env|safety|targets|continuous_bug_fix)[\].]/;
const TEST_FILE = /^badguys\/tests\/(?:.*\/)?(test_[^/]*)\.(?:toml|ts|js)$/;
const DEFAULT_CONFIG = `[suite]\nworkdir = "scratch"\njobs = 1\n`;
const GIT_CONFIG = "[user]\nname = reader\nemail = reader@example.invalid\n[init]\ndefaultBranch = main\n";

function pathOf({ text }: Block): string | undefined {
  return text.match(PATH_COMMENT)?.[1];
}

/** The comment stays, so that line numbers are the reader's, except where it would break the file. */
function contentOf({ text, language }: Block): string {
  const rest = text.replace(PATH_COMMENT, "");
  return rest.startsWith("#!") || ["json", "text", ""].includes(language) ? rest : text;
}

function checkConfig({ text }: Block, tools: TempProject): void {
  tools.write({ "config.toml": text });
  const label = "the example";
  validate(configSchema, readTomlFile(tools.path("config.toml"), label).data, { label, toml: text });
}

async function runTranscript({ text }: Block, { root }: TempProject, env: Record<string, string>): Promise<void> {
  for (const { command, expected } of exchangesOf(text)) {
    const { code, output } = await start(["sh", "-c", `exec 2>&1\n${command}`], root, { env }).finished;
    const missing = firstMissing(expected, output, root);
    assert.ok(
      missing === undefined,
      `\`${command}\` did not print, in this order:\n${missing}\nIt printed:\n${output}`,
    );
    assert.ok(expected.length > 0 || code === 0, `\`${command}\` exited with code ${code}:\n${output}`);
  }
}

async function checkTests(project: TempProject, env: Record<string, string>): Promise<string[]> {
  const { tests, error } = await project.report(["--commit-limit", "100", "-j", "1"], { env });
  assert.ok(tests.length > 0, `the page's tests did not run: ${error}`);
  const wrong = tests.filter(({ name, status }) => /_fails(?:\[|$)/.test(name) !== (status === "failed"));
  assert.ok(wrong.length === 0, `only tests named *_fails may fail, and they must:\n${JSON.stringify(wrong, null, 2)}`);
  return tests.filter(({ status }) => status === "skipped").map((test) => `${test.name} (${test.skip_reason})`);
}

/** Rejects at the first example that is wrong. Resolves to the tests that were skipped. */
export async function runExamples(page: string, label: string): Promise<string[]> {
  const blocks = fencedBlocks(page);
  const runsInit = blocks.some(({ language, text }) =>
    language === "console" && /^\$ .*badguys init\b(?! -)/m.test(text)
  );
  using project = new TempProject(runsInit ? {} : { "badguys/config.toml": DEFAULT_CONFIG });
  using tools = new TempProject({ "bin/badguys": `#!/bin/sh\nexec ${shellLine(CLI)} "$@"\n`, gitconfig: GIT_CONFIG });
  const env = {
    PATH: [tools.path("bin"), dirname(Deno.execPath()), Deno.env.get("PATH")].join(":"),
    GIT_CONFIG_GLOBAL: tools.path("gitconfig"),
    LC_ALL: "C",
    NO_COLOR: "1",
  };
  for (const block of blocks) {
    const path = pathOf(block);
    try {
      if (path) project.write({ [path]: contentOf(block) });
      else if (block.language === "console") await runTranscript(block, project, env);
      else if (block.language === "toml" && CONFIG_TABLE.test(block.text)) checkConfig(block, tools);
    } catch (error) {
      assert.fail(`${label}:${block.line}: ${(error as Error).message}`);
    }
  }
  return blocks.some((block) => TEST_FILE.test(pathOf(block) ?? "")) ? await checkTests(project, env) : [];
}
