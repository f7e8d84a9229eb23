import { join } from "node:path";

/** A command to time. */
export interface Contender {
  argv: readonly string[];
  cwd: string;
  env?: Record<string, string>;
  /** Its output must match, so that a run which did no work cannot win. */
  proof?: RegExp;
}

/** Runs a command once, and returns its seconds and its output. Throws unless it succeeds. */
export async function runOnce({ argv, cwd, env, proof }: Contender): Promise<{ seconds: number; output: string }> {
  const startedAt = performance.now();
  const ran = await new Deno.Command(argv[0], { args: argv.slice(1), cwd, env: { NO_COLOR: "1", ...env } }).output();
  const seconds = (performance.now() - startedAt) / 1000;
  const output = [ran.stdout, ran.stderr].map((bytes) => new TextDecoder().decode(bytes)).join("");
  if (!ran.success || proof?.test(output) === false) {
    throw new Error(`${argv.join(" ")} failed:\n${output.slice(-2000)}`);
  }
  return { seconds, output };
}

/** The median seconds of each. They take turns, after one run to warm caches, so that a busy spell hits all alike. */
export async function race(rounds: number, ...contenders: Contender[]): Promise<number[]> {
  const times = contenders.map((): number[] => []);
  for (let round = 0; round <= rounds; round++) {
    for (const [index, contender] of contenders.entries()) {
      const { seconds } = await runOnce(contender);
      if (round > 0) times[index].push(seconds);
    }
  }
  return times.map((list) => list.sort((a, b) => a - b)[Math.floor(list.length / 2)]);
}

/** The peak memory, in MB, of the largest process of a run. The kernel hands it up from child to parent. */
export async function peakMegabytes(contender: Contender): Promise<number> {
  const { output } = await runOnce({ ...contender, argv: ["/usr/bin/time", "-f", "peak=%M", ...contender.argv] });
  return Number(output.match(/peak=(\d+)\s*$/)![1]) / 1024;
}

/** Whether a command runs here. */
export function works(argv: readonly string[], env?: Record<string, string>): Promise<boolean> {
  return runOnce({ argv, cwd: "/", env }).then(() => true, () => false);
}

/** Writes files under a folder, and returns that folder. */
export function writeFiles(folder: string, files: Iterable<[path: string, text: string]>): string {
  for (const [path, text] of files) {
    Deno.mkdirSync(join(folder, path, ".."), { recursive: true });
    Deno.writeTextFileSync(join(folder, path), text);
  }
  return folder;
}

/** One file for each number below `amount`. */
export function numbered(amount: number, file: (id: string) => [path: string, text: string]): [string, string][] {
  return Array.from({ length: amount }, (_, index) => file(String(index).padStart(5, "0")));
}
