// Types into real shells, each in a terminal of its own, and reads back the line that Tab made.
import assert from "node:assert/strict";
import { shellLine } from "../../lib/base/text.ts";
import { findProgram } from "../../lib/process/find_program.ts";
import { eventually } from "../support/assertions.ts";
import { CLI, start, suite, TempProject } from "../support/project.ts";
import { page } from "../transcripts/support.ts";

const SHELLS: Record<string, [start: string, load: string]> = {
  bash: ["bash --norc", `eval "$(badguys completion bash)"`],
  zsh: ["zsh -f", `autoload -Uz compinit; compinit -uD; eval "$(badguys completion zsh)"`],
  fish: ["fish --no-config --private", "badguys completion fish | source"],
};

/** What is typed before Tab, and the arguments that it becomes. */
const LINES: Record<string, string> = {
  "swe": "sweep",
  "--allow-fl": "--allow-flaky",
  "sweep --max-p": "sweep --max-points",
  "run --format ta": "run --format tap",
  "completion fi": "completion fish",
  "badg": "badguys",
  "--config ~/other/config.toml -k test_so": "--config HOME/other/config.toml -k test_sort[a_missing_file]",
  "--config other/config.toml --include test_sort\\[a":
    "--config other/config.toml --include test_sort[a_missing_file]",
};

function isInstalled(name: string): boolean {
  return findProgram(name, Deno.env.get("PATH")!, "/") !== undefined;
}

for (const [shell, [command, load]] of Object.entries(SHELLS)) {
  Deno.test(`completion works in ${shell}`, { ignore: !isInstalled(shell) || !isInstalled("tmux") }, async () => {
    using project = new TempProject({
      ...suite("", {}),
      "other/config.toml": "",
      "other/tests/test_sort.md": page({ "A missing file": "$ true" }),
      "typed": "",
      // Lines that were completed are noted, not run.
      "bin/badguys": `#!/bin/sh\ncase "$*" in *END) echo "$*" >> typed ;; *) exec ${shellLine(CLI)} "$@" ;; esac\n`,
    });
    const env = {
      PATH: `${project.path("bin")}:${Deno.env.get("PATH")}`,
      HOME: project.root,
      XDG_DATA_HOME: project.path("data"),
      XDG_CONFIG_HOME: project.path("data"),
      HISTFILE: "",
    };
    const tmux = (...args: string[]) =>
      start(["tmux", "-S", project.path("socket"), "-f", "/dev/null", ...args], project.root, { env }).finished;

    await tmux("new-session", "-d", "-x", "200", command);
    try {
      await tmux("send-keys", `${load}; touch loaded`, "Enter");
      await eventually("the script is loaded", () => project.has("loaded"));
      for (const [index, typed] of Object.keys(LINES).entries()) {
        await tmux("send-keys", `badguys ${typed}`, "Tab", " END", "Enter");
        await eventually(`${typed} is entered`, () => project.read("typed").split("\n").length > index + 1);
      }
    } finally {
      await tmux("kill-server");
    }
    const lines = project.read("typed").replaceAll(project.root, "HOME").trim().split("\n").map((line) =>
      line.replace(/[=/]? ?END$/, "")
    );
    assert.deepEqual(lines, Object.values(LINES));
  });
}
