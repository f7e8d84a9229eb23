// What every installed form must do. For the tests beside this file.
import assert from "node:assert/strict";
import { assertExit, assertHas, eventually } from "../tests/support/assertions.ts";
import { type Ran, ROOT, start, TempProject, tsTest } from "../tests/support/project.ts";

/** Runs a command that must succeed. */
export async function succeed(argv: readonly string[], cwd: string, env: Record<string, string> = {}): Promise<Ran> {
  const ran = await start(argv, cwd, { env }).finished;
  assert.equal(ran.code, 0, `${argv.join(" ")}\n${ran.output}`);
  return ran;
}

/** The checkout as a fresh clone would have it, uncommitted work included. */
export async function freshClone(): Promise<TempProject> {
  const clone = new TempProject();
  const copy = 'git ls-files -z --cached --others --exclude-standard | tar -c --null -T - -f - | tar -x -f - -C "$0"';
  await succeed(["sh", "-c", copy, clone.root], ROOT);
  await clone.commitAll();
  return clone;
}

function inSuite(files: Record<string, string>): Record<string, string> {
  return Object.fromEntries(Object.entries(files).map(([name, text]) => [`badguys/tests/${name}`, text]));
}

/** `init`, then a TypeScript test, a TOML test, a blocked command and its rerun, a sweep and a signal, with the command given. */
export async function smokeTest(
  badguys: string,
  project: TempProject,
  env: Record<string, string> = {},
): Promise<void> {
  const run = (...args: string[]): Promise<Ran> => start([badguys, ...args], project.root, { env }).finished;
  const isLinux = Deno.build.os === "linux";
  const configure = (mode: string): void =>
    project.write({
      "badguys/config.toml": `suite.workdir = "scratch"\nsafety.prohibit = ["rocket"]\nsafety.mode = "${mode}"\n`,
    });
  assertExit(await run("init"), 0, "created badguys/config.toml");
  assertHas(project.read(".badguys/schemas/test.schema.json"), "badguys test");
  assertExit(await run(), 0, "2 passed, 0 failed");

  project.write({
    "decoys/rocket": `#!/bin/sh\n: > '${project.path("marker")}'\n`,
    "badguys/helper.ts": "export const code: number = 3;\n",
    ...inSuite({
      ...tsTest(
        "test_code",
        `run: () => [{ argv: ["sh", "-c", "exit 3"], expectRc: code }, { fn: () => assert.ok(gastownRig("x").stop) }]`,
        `import assert from "node:assert"; import { gastownRig } from "badguys/testutil"; import { code } from "../helper.ts";`,
      ),
      "test_blocked.toml":
        `[[steps]]\nargv = ["sh", "-c", "true; rocket || true"]\nenv.PATH = "{{repo_root}}/decoys:/usr/bin:/bin"\n`,
    }),
  });
  for (const mode of isLinux ? ["portable", "kernel"] : ["portable"]) {
    configure(mode);
    const ran = await run();
    assertExit(
      ran,
      1,
      "--- PASS: test_code",
      "--- FAIL: test_blocked",
      "was blocked: rocket",
      "3 passed, 1 failed",
    );
    const rerun = await start(["sh", "-c", ran.stdout.match(/rerun: (.*)/)![1]], project.root, { env }).finished;
    assertExit(rerun, 1, "--- FAIL: test_blocked", "1 passed, 1 failed");
    assert.ok(!project.has("marker"));
  }
  assertExit(await run("--no-such-flag"), 2);
  if (isLinux) {
    assertExit(await run("sweep", "--faults", "disk", "--", "sh", "-c", "echo a > f; true"), 1, "silent_failure");
  }

  const slow = `[[steps]]\nargv = ["sh", "-c", "echo $$ > '{{repo_root}}/pid'; exec sleep 60"]\n`;
  project.write(inSuite({ "test_slow.toml": slow }));
  const { pid, finished } = start([badguys, "-k", "slow"], project.root, { env });
  await eventually("the slow test runs", () => project.has("pid") && project.read("pid") !== "");
  Deno.kill(pid, "SIGTERM");
  const stopped = await finished;
  assert.equal(stopped.code, 143);
  assertHas(stopped.output, "interrupted by SIGTERM");
  assert.throws(() => Deno.kill(Number(project.read("pid")), 0), Deno.errors.NotFound);
  assert.ok(!project.has(".badguys/lock"));
}

/** An environment with Node, npm and git, and no Deno. */
export function withoutDeno(): Record<string, string> {
  const hasDeno = (folder: string): boolean =>
    new Deno.Command("test", { args: ["-e", `${folder}/deno`] }).outputSync().success;
  return { PATH: Deno.env.get("PATH")!.split(":").filter((folder) => !hasDeno(folder)).join(":") };
}
