import { reasonOf } from "../base/errors.ts";
import { hostEnv } from "../base/host_env.ts";

/** What a question to git gave. */
interface GitAnswer {
  ok: boolean;
  stdout: string;
  stderr: string;
}

/** The operator's environment without `GIT_*`, any of which could point git at another repository. */
export function envWithoutGit(): Record<string, string> {
  return Object.fromEntries(Object.entries(hostEnv()).filter(([name]) => !name.startsWith("GIT_")));
}

/** Runs a short read-only git command for badguys itself. */
export function askGit(cwd: string, args: readonly string[]): GitAnswer {
  try {
    const { success, stdout, stderr } = new Deno.Command("git", {
      args: ["--literal-pathspecs", "-c", "core.fsmonitor=false", ...args],
      cwd,
      env: envWithoutGit(),
      clearEnv: true,
    }).outputSync();
    const decoder = new TextDecoder();
    return { ok: success, stdout: decoder.decode(stdout), stderr: decoder.decode(stderr).trim() };
  } catch (error) {
    return { ok: false, stdout: "", stderr: `git cannot start: ${reasonOf(error)}` };
  }
}

/** A path as git prints it with `core.quotePath=false`: in C's quotes if it holds `"`, `\` or a control character. */
export function unquoted(printed: string): string {
  if (!printed.startsWith('"')) return printed;
  return printed.slice(1, -1).replace(/\\([0-7]{3}|.)/g, (_, code: string) => {
    if (code.length > 1) return String.fromCharCode(parseInt(code, 8));
    return "\x07\b\t\n\v\f\r"["abtnvfr".indexOf(code)] ?? code;
  });
}
