// These only ask for verdicts: nothing is started.
import assert from "node:assert/strict";
import { localViewpoint, Policy, surveyPolicy } from "./policy.ts";
import { PRESET_NAMES } from "./presets.ts";

const NOWHERE = "/nonexistent";
const policy = new Policy(surveyPolicy({ presets: PRESET_NAMES, prohibit: [], allow: ["gt convoy list"] }, NOWHERE));

/** A `_` in the line stands for a space inside an argument. */
function ruleAgainst(line: string): string | undefined {
  const argv = line.split(" ").map((word) => word.replaceAll("_", " "));
  return policy.judgeCommand(argv, localViewpoint(NOWHERE, NOWHERE))?.rule;
}

Deno.test("the presets cover agents and spawners, however they are reached", () => {
  const prohibited = {
    "claude": [
      "/opt/bin/claude -p hi",
      "env -i -u A B=1 claude",
      "timeout -s KILL 5 nice -n 3 nohup claude",
      "node --require x.js bin/claude.js",
      "bash +o posix -eo pipefail claude.sh",
      "sh -ec exec_claude;_true",
      "npx -y @anthropic-ai/claude-code@2",
      "deno run -A npm:@anthropic-ai/claude-code",
      "sudo -u root claude",
    ],
    "aider": ["python3.12 -W ignore -m aider.main", "uvx aider-chat==1", "pipx run aider-chat"],
    "gt rig start": ["gt rig start x", "gt --verbose rig sta x"],
    "gt crew run": ["gt crew run"],
    "gt convoy": ["gt convoy", "gt convoy create list"],
    "gt sling": ["gt sli x"],
    "gt doctor --fix": ["gt doctor -v --fix"],
    "gt mol step done": ["gt mol step done x"],
  };
  for (const [rule, lines] of Object.entries(prohibited)) {
    for (const line of lines) assert.equal(ruleAgainst(line), rule, line);
  }
});

Deno.test("the presets leave mentions and harmless subcommands alone", () => {
  for (
    const line of [
      "gt rig list",
      "gt rig stop start",
      "gt polecat list x --json",
      "gt help sling",
      "gt doctor",
      "gt convoy list",
      "echo gt rig start",
      "cat claude",
      "sh -n claude",
      "sh -c command_-v_claude",
      "sh -c false_&&_claude",
      "sh script.sh claude",
      "node --check claude.js",
      "python3 -c claude",
      "npm install claude",
      "goose up",
    ]
  ) assert.equal(ruleAgainst(line), undefined, line);
});
