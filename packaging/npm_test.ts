import assert from "node:assert/strict";
import { BUNDLE_FLAGS } from "../lib/base/locate.ts";
import { VERSION } from "../lib/version.ts";
import { assertExit, assertHas } from "../tests/support/assertions.ts";
import { ROOT, start, TempProject } from "../tests/support/project.ts";
import { LAUNCHER_PRELUDE } from "./launcher.ts";
import { freshClone, smokeTest, succeed, withoutDeno } from "./smoke.ts";

const IMPORTS = `import { BugFinder, type BugInfo, type Test } from "badguys";
import type { Plan } from "badguys/mod.ts";
import { ProhibitedCommandError, SafeRunner } from "badguys/testutil/mod.ts";

export const plan: Plan = { steps: [{ argv: ["false"], expectRc: 1 }] };
export const test = { name: "test_x", run: () => plan } satisfies Test;
export const find = (): Promise<BugInfo[]> => new BugFinder().findBugs();
// @ts-expect-error The types are real: this key does not exist.
export const wrong: Plan = { steps: [{ argv: ["false"], expectedRc: 1 }] };

const runner = new SafeRunner({ prohibit: ["rocket"] });
const blocked = await runner.run(["rocket"]).catch((error) => error instanceof ProhibitedCommandError);
console.log(typeof BugFinder, (await runner.run(["echo", "ran"])).stdout.trim(), blocked);
`;

async function installInto(project: TempProject, ...packages: string[]): Promise<void> {
  project.write({ "package.json": '{ "private": true, "type": "module" }\n' });
  await succeed(["npm", "install", "--save-dev", "--prefer-offline", ...packages], project.root, withoutDeno());
}

Deno.test("the npm command has the same flags as the lanes that it starts", () => {
  const launcher = Deno.readTextFileSync(`${ROOT}/bin/badguys`).replace(/\\\n */g, "");
  assertHas(launcher, `--quiet ${BUNDLE_FLAGS.join(" ")} "$_package`);
  assertHas(Deno.readTextFileSync(`${ROOT}/bin/badguys`), LAUNCHER_PRELUDE);
});

Deno.test("the npm package, on a machine without Deno", async (t) => {
  using clone = await freshClone();
  const env = withoutDeno();

  await t.step("installs from git", async () => {
    using project = new TempProject();
    await installInto(project, `git+file://${clone.root}`);
    await smokeTest(project.path("node_modules/.bin/badguys"), project, env);
  });

  await succeed(["npm", "pack"], clone.root, env);
  assert.equal(await clone.git("status", "--porcelain"), "");
  using project = new TempProject({ "imports.ts": IMPORTS }, "a prøject");
  await installInto(project, clone.path(`badguys-${VERSION}.tgz`), "typescript@5.9");

  await t.step("installs from a tarball", async () => {
    await smokeTest(project.path("node_modules/.bin/badguys"), project, env);
    assertExit(await start(["npx", "badguys", "--version"], project.root, { env }).finished, 0, `badguys ${VERSION}`);
  });

  await t.step(
    "tells npx to rerun it only in the project that has it, since elsewhere npx would fetch one",
    async () => {
      const init = [project.path("node_modules/.bin/badguys"), "init"];
      Deno.mkdirSync(project.path("part"));
      assertHas((await succeed(init, project.path("part"), env)).stdout, "with: npx badguys\n");
      using other = new TempProject();
      assertHas((await succeed(init, other.root, env)).stdout, /with: '.*\/badguys\/bin\/badguys'\n/);
    },
  );

  await t.step("can be imported, with types for Deno and for tsc", async () => {
    const permissions = ["--allow-read", "--allow-write", "--allow-run", "--allow-env"];
    const { stdout } = await succeed(["npx", "deno", "run", "--check", ...permissions, "imports.ts"], project.root, {
      ...env,
      NO_COLOR: "1",
    });
    assert.equal(stdout, "function ran true\n");
    const options = ["--noEmit", "--strict", "--skipLibCheck", "--module", "nodenext", "--target", "esnext"];
    await succeed(["npx", "tsc", ...options, "imports.ts"], project.root, env);
  });

  await t.step("names no path of the machine that built it", async () => {
    // The second is in the path of each package in Deno's cache.
    const grep = ["grep", "-r", "-l", "-F", "-e", clone.root, "-e", "/npm/", "node_modules/badguys"];
    assertExit(await start(grep, project.root).finished, 1);
  });
});
