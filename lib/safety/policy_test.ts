// These only ask for verdicts: nothing is started.
import assert from "node:assert/strict";
import { localViewpoint, Policy, surveyPolicy } from "./policy.ts";
import { PRESET_NAMES, PRESETS } from "./presets.ts";
import { rulesSchema } from "./schema.ts";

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

Deno.test("a rule against pkill leaves pgrep alone, though they are one file", () => {
  const bin = Deno.makeTempDirSync();
  try {
    Deno.writeTextFileSync(`${bin}/pgrep`, "", { mode: 0o755 });
    Deno.symlinkSync("pgrep", `${bin}/pkill`);
    const own = new Policy(surveyPolicy({ presets: [], prohibit: ["pkill"], allow: [] }, bin));
    const rules = ["pkill", "pgrep"].map((name) => own.judgeCommand([name], localViewpoint(bin, bin))?.rule);
    assert.deepEqual(rules, ["pkill", undefined]);
  } finally {
    Deno.removeSync(bin, { recursive: true });
  }
});

Deno.test("a rule that could never match is refused", () => {
  for (const rule of ["ENV=prod ship", "ship *", "--force"]) assert.ok(!rulesSchema.safeParse([rule]).success, rule);
  assert.ok(rulesSchema.safeParse(["make ENV=prod"]).success);
});

Deno.test("the manual lists exactly the rules of the presets", () => {
  const manual = Deno.readTextFileSync(new URL("../../docs/safety.md", import.meta.url));
  const spans = (text: string) => [...text.matchAll(/`([^`]+)`/g)].map(([, span]) => span);
  const [agents, gastown] = manual.split("### Presets")[1].split("\n#")[0].split("`gastown` prohibits");
  assert.deepEqual(spans(agents.split("prohibits")[1].split(", also")[0]), PRESETS["ai-agents"]);
  const rows = gastown.split("\n").filter((line) => line.startsWith("| `")).map((line) => line.split("|").map(spans));
  const rules = rows.flatMap(([, heads, tails]) => heads.flatMap((head) => tails.map((tail) => `${head} ${tail}`)));
  assert.deepEqual(rules.toSorted(), PRESETS.gastown.toSorted());
});
