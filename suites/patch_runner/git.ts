import { trace } from "./output.ts";

/** How a git command ended. */
export interface GitResult {
  code: number;
  stdout: string;
  stderr: string;
}

/** Runs git, whatever its exit code. */
export async function tryGit(...args: string[]): Promise<GitResult> {
  trace(["git", ...args]);
  const { code, stdout, stderr } = await new Deno.Command("git", { args, stdin: "null" }).output();
  const text = (bytes: Uint8Array): string => new TextDecoder().decode(bytes).trimEnd();
  return { code, stdout: text(stdout), stderr: text(stderr) };
}

/** Runs git, which must succeed, and returns its output. */
export async function git(...args: string[]): Promise<string> {
  const { code, stdout, stderr } = await tryGit(...args);
  if (code !== 0) throw new Error(`git ${args.join(" ")} failed:\n${stderr}`);
  return stdout;
}
