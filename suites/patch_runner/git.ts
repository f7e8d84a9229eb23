import { trace } from "./output.ts";

/** Where a command runs. */
export type Place = Pick<Deno.CommandOptions, "cwd" | "env">;

/** How a command ended. */
export interface Result {
  code: number;
  stdout: string;
  stderr: string;
}

/** Runs a program, whatever its exit code. */
export async function run(argv: readonly string[], place: Place = {}): Promise<Result> {
  trace(argv);
  const [program, ...args] = argv;
  const { code, stdout, stderr } = await new Deno.Command(program, { ...place, args, stdin: "null" }).output();
  const text = (bytes: Uint8Array): string => new TextDecoder().decode(bytes).trimEnd();
  return { code, stdout: text(stdout), stderr: text(stderr) };
}

/** Runs git, which must succeed, and returns its output. */
export async function git(args: readonly string[], place: Place = {}): Promise<string> {
  const { code, stdout, stderr } = await run(["git", ...args], place);
  if (code !== 0) throw new Error(`git ${args[0]} failed:\n${stderr}`);
  return stdout;
}
