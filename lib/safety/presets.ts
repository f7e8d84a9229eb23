/** The names of the presets. */
export const PRESET_NAMES = ["gastown", "ai-agents"] as const;

/** The name of a preset. */
export type PresetName = typeof PRESET_NAMES[number];

/** Every `gt` rule made of one word from each list. Lists hold a subcommand's aliases, or its siblings. */
function gt(...choices: string[][]): string[] {
  return choices.reduce((rules, words) => rules.flatMap((rule) => words.map((word) => `${rule} ${word}`)), ["gt"]);
}

/** The rules of each preset. Those for Gas Town follow gt 1.0.1; `badguys audit` checks them against a later one. */
export const PRESETS: Readonly<Record<PresetName, readonly string[]>> = {
  "gastown": [
    ...gt(["sling", "start", "up", "handoff", "mountain", "close", "dashboard", "upgrade", "convoy"]),
    "gt seance --talk",
    "gt seance -t",
    "gt install --supervisor",
    "gt doctor --fix",
    ...gt(["rig"], ["start", "boot", "reboot", "restart", "unpark", "undock"]),
    ...gt(["crew"], ["run", "start", "spawn", "at", "attach", "restart", "rs", "refresh"]),
    ...gt(["session", "sess"], ["start", "restart"]),
    ...gt(["mayor", "may"], ["start", "restart", "attach", "at", "acp"]),
    ...gt(["witness", "refinery", "ref", "deacon", "dea"], ["start", "spawn", "restart", "attach", "at"]),
    ...gt(["deacon", "dea"], ["redispatch", "feed-stranded"]),
    ...gt(["boot"], ["spawn", "triage"]),
    ...gt(["dog", "dogs"], ["dispatch"]),
    ...gt(["quota"], ["rotate", "watch"]),
    ...gt(["daemon"], ["start", "run", "enable-supervisor"]),
    "gt scheduler run",
    ...gt(["formula", "formulas"], ["run"]),
    ...gt(["synthesis", "synth"], ["start"]),
    ...gt(["mol", "molecule"], ["step"], ["done"]),
  ],
  "ai-agents": [
    "claude",
    "codex",
    "aider",
    "gemini",
    "copilot",
    "cursor-agent",
    "opencode",
    "amp",
    "auggie",
    "cline",
    "crush",
    "droid",
    "kiro-cli",
    "openhands",
    "qwen",
    // By package alone: ordinary programs are called `pi`, `omp` and `vibe` too.
    "pi-coding-agent",
    "mistral-vibe",
    // `goose` alone is also a database migration tool.
    "goose run",
    "goose session",
  ],
};

/** Programs that take any prefix of a subcommand for the whole: `gt sli` is `gt sling`. */
export const ACCEPTS_PREFIXES: ReadonlySet<string> = new Set(["gt"]);
