import assert from "node:assert/strict";
import { localViewpoint, Policy } from "./policy.ts";

const policy = new Policy({ presets: ["ai-agents", "gastown"], prohibit: [], allow: [], installed: {}, missing: [] });
// Nothing is started: the lines are only judged. `_` stands for a space within a word.
const judge = (line) =>
  policy.judgeCommand(line.split(" ").map((word) => word.replace(/_(?!modules)/g, " ")), localViewpoint("/none", ""));

Deno.test("an agent is known by its package, through every launcher", () => {
  const lines = `node node_modules/@anthropic-ai/claude-code/cli.js -p hi
    node --disable-warning X x/node_modules/@google/gemini-cli/dist/index.js
    node node_modules/.pnpm/a@1/node_modules/opencode-ai/bin/run
    ./node_modules/@mariozechner/pi-coding-agent/dist/cli.js
    /h/.local/share/uv/tools/mistral-vibe/bin/vibe
    python3 venv/lib/site-packages/aider/main.py
    python3 -u -maider.main
    python3 -m pipx run aider-chat
    npx --registry URL -y @anthropic-ai/claude-code@latest
    npx --cache dir --unknown @openai/codex
    npx -p @anthropic-ai/claude-code -c claude_-p_hi
    npm --prefix dir exec --package=x -- claude
    pnpm -C dir dlx @github/copilot
    pnpm claude
    pnpx @sourcegraph/amp
    yarn run gemini
    corepack pnpm dlx opencode-ai
    bun x @anthropic-ai/claude-code
    deno run -A npm:@anthropic-ai/claude-code@2/cli.js
    uvx --index-url URL aider-chat[browser]>=0.8
    uv tool run --from aider-chat aider
    uv --directory dir run python -m aider
    poetry run aider
    conda run -n base aider
    env -S claude_-p_hi
    flock lock -c claude
    sudo --user me claude
    gt seance -t x
    gt install --supervisor
    gt daemon enable-supervisor
    gt rig unpark x
    gt rig undock x`;
  assert.deepEqual(lines.split(/\n\s*/).filter((line) => !judge(line)), []);
});

Deno.test("an agent's name as an argument, and its namesakes, are harmless", () => {
  const lines = `npx -y eslint claude
    npm --prefix dir install @anthropic-ai/claude-code
    pnpm add claude
    uv tool install aider-chat
    node node_modules/@openai/codex/node_modules/semver/bin.js
    node node_modules/@openai/codex/../../semver/bin.js
    node node_modules/@openai/codex-sdk/index.js
    cat node_modules/@anthropic-ai/claude-code/cli.js
    pi 100
    vibe
    gt install`;
  assert.deepEqual(lines.split(/\n\s*/).filter(judge), []);
});
