// The processes of badguys with nothing in them: no config, parser, check, guard or report. They show about how much
// of a figure is left however well badguys's own code is tuned.
import { type Contender, numbered, writeFiles } from "./measure.ts";

const COORDINATOR = `const [jobs, ...argv] = Deno.args;
const lanes = Array.from({ length: Number(jobs) }, () =>
  new Deno.Command(Deno.execPath(), { args: ["run", "-A", "lane.js", ...argv], stdin: "piped", stdout: "piped" }).spawn());

Deno.mkdirSync("logs", { recursive: true });
for (const { name } of [...Deno.readDirSync("logs")]) Deno.removeSync("logs/" + name);
const tests = [...Deno.readDirSync("tests")].map(({ name }) => [name, Deno.readTextFileSync("tests/" + name)]);

let answers = 0;
await Promise.all(lanes.map(async (lane) => {
  const [writer, reader] = [lane.stdin.getWriter(), lane.stdout.getReader()];
  for (let test; (test = tests.pop());) {
    await writer.write(new TextEncoder().encode(test[0]));
    if (!(await reader.read()).done) answers++;
  }
  await writer.close();
  await lane.status;
}));
console.log(answers + " ran");
`;

const LANE = `await new Promise((resolve) => {
  new Worker(new URL("sentinel.js", import.meta.url), { type: "module" }).onmessage = resolve;
});

const [program, ...args] = Deno.args;
const buffer = new Uint8Array(256);
for (let size; (size = Deno.stdin.readSync(buffer));) {
  const name = new TextDecoder().decode(buffer.subarray(0, size));
  const folders = [name, name + "/scratch", name + "/home", name + "/tmp"];
  for (const folder of folders) Deno.mkdirSync(folder);

  const { code, stdout } = await new Deno.Command(program, { args, cwd: folders[1] }).output();
  if (code !== 1) throw new Error("it succeeded");

  Deno.writeFileSync("logs/" + name, stdout);
  Deno.removeSync(name, { recursive: true });
  Deno.stdout.writeSync(new Uint8Array(1));
}
Deno.exit(0);
`;

/** A run of `amount` tests, each with its folders and its log. `argv` is a test's command, and must exit 1. */
export function skeleton(folder: string, amount: number, jobs: number, argv: readonly string[]): Contender {
  const cwd = writeFiles(folder, [
    ["coordinator.js", COORDINATOR],
    ["lane.js", LANE],
    ["sentinel.js", "postMessage(0);\n"],
    ...numbered(amount, (id) => [`tests/t${id}`, argv.join(" ")]),
  ]);
  return {
    argv: [Deno.execPath(), "run", "-A", "coordinator.js", String(jobs), ...argv],
    cwd,
    proof: new RegExp(`^${amount} ran`, "m"),
  };
}
