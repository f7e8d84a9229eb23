import { normalize } from "node:path";

/** The agents' packages on npm and PyPI, and the names by which rules know them. */
const PROGRAM_OF_PACKAGE: ReadonlyMap<string, string> = new Map(Object.entries({
  "@anthropic-ai/claude-code": "claude",
  "@openai/codex": "codex",
  "@google/gemini-cli": "gemini",
  "@github/copilot": "copilot",
  "@sourcegraph/amp": "amp",
  "@augmentcode/auggie": "auggie",
  "@charmland/crush": "crush",
  "@qwen-code/qwen-code": "qwen",
  "@mariozechner/pi-coding-agent": "pi-coding-agent",
  "@oh-my-pi/pi-coding-agent": "pi-coding-agent",
  "opencode-ai": "opencode",
  "cline": "cline",
  "aider-chat": "aider",
  "aider": "aider",
  "openhands-ai": "openhands",
  "openhands": "openhands",
  "mistral-vibe": "mistral-vibe",
}));

/** A scoped package anywhere, or a plain one in a folder where npm, pip, pipx or uv keep them. */
const PACKAGE_FOLDER = /\/(@[\w-]+\/[\w-]+)|\/(?:node_modules|(?:site|dist)-packages|venvs|uv\/tools)(?=\/([\w-]+))/g;

/** `claude` for `npm:@anthropic-ai/claude-code@2`, and `aider` for `aider-chat[browser]>=0.8`. */
export function programOfPackage(specifier: string): string {
  const name = specifier.replace(/^npm:/, "").replace(/(?<=[^/])[@=<>~![].*$/, "");
  const last = name.split("/").at(-1)!;
  const known = [...PROGRAM_OF_PACKAGE].find(([full]) => full.split("/").at(-1) === last.replaceAll("_", "-"));
  return known?.[1] ?? last;
}

/** The agent whose package a file belongs to, if any. What that package depends on is not the agent. */
export function agentOwning(path: string): string | undefined {
  if (path.search(PACKAGE_FOLDER) < 0) return undefined;
  const [, scoped, plain] = [...normalize(path).matchAll(PACKAGE_FOLDER)].at(-1) ?? [];
  return PROGRAM_OF_PACKAGE.get(scoped ?? plain);
}
