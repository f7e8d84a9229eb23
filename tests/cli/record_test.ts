import assert from "node:assert/strict";
import { testText } from "../../lib/cli/record/test_text.ts";
import { parseToml } from "../../lib/deps/toml.ts";
import { assertExit, assertFailed, assertHas, assertPassed } from "../support/assertions.ts";
import { CLI, start, suite, TempProject } from "../support/project.ts";

const TOOL =
  `#!/bin/sh\necho "in $PWD {{x}}"; cat seeded; rm old; mkdir -p a/b; echo >> 'k[1]'; touch a/b/c; echo no >&2; exit 3\n`;

Deno.test("a recorded test passes as written, and fails once the command behaves otherwise", async () => {
  using project = new TempProject({
    ...suite(`[suite]\nactionable = true\njobs = 1\n[env]\npass = ["TOKEN"]\n[safety]\nprohibit = ["rm -rf"]`, {
      "_setup.toml": `before = [{ write = "seeded", content = "from set-up\\n" }]`,
    }),
    "bin/tool": TOOL,
    "data/old": "",
    "data/k[1]": "",
  });
  const options = { env: { TOKEN: "s3cret-t0ken-value" } };
  const record = (...args: string[]) => project.run(["record", ...args], options);

  assertExit(
    await record("--name", "tool", "--fixture", "data", "--", "./bin/tool"),
    0,
    "created badguys/tests/test_tool.toml",
  );
  const text = project.read("badguys/tests/test_tool.toml");
  assertHas(text, `["{{repo_root}}/bin/tool"]`, "expect_rc = 3", "in {{scratch}} {{{{x}}\nfrom set-up", `["a/b/c"]`);
  assertHas(text, `changes.modified = ["k[[]1]"]`);

  assertExit(await record("--name", "secret", "--", "sh", "-c", "echo $TOKEN; printf '\\377' >&2"), 0);
  assert.equal(project.read("badguys/tests/test_secret.step1.stdout.snap"), "${TOKEN}\n");
  const odd = `touch '~a' '!b*'; chmod 700 .; printf '\\357\\267\\220a\\357\\267\\221'; env >&2`;
  assertExit(await record("--name", "odd", "--", "sh", "-c", odd), 0, `["./!b[*]", "./~a"]`, `modified = ["."]`);
  assertExit(await record("--", "sh", "-c", "kill -VTALRM $$"), 1, "nothing was written", "SIGVTALRM");
  const piped = await start(["sh", "-c", 'echo piped | "$@"', "sh", ...CLI, "record", "false"], project.root).finished;
  assertExit(piped, 0, "test_false.toml", "actionable = false", "warning: the command got no input");

  assertExit(await record("--name", "tool", "--", "true"), 1, "test_tool.toml exists already");
  assertExit(
    await record("--name", "harm", "--", "sh", "-c", "rm -rf x || true"),
    1,
    "prohibited",
    "nothing was written",
  );
  assert.equal(project.read("badguys/tests/test_tool.toml"), text);

  project.write({
    "bin/changed": TOOL.replace("rm old", "true"),
    "badguys/tests/test_changed.toml": text.replace("bin/tool", "bin/changed"),
  });
  const report = await project.report([], options);
  for (const name of ["tool", "secret", "odd", "false"]) assertPassed(report.test(`test_${name}`));
  assertFailed(report.test("test_changed"), "assertion", "not deleted: old");
  assert.equal(report.tests.length, 5);
});

Deno.test("any text survives being written into a test", () => {
  const pieces = ['"', '""', "'", "\\", "\n", "\r\n", " ", "\t", "\x00", "\x7f", "é", "\ufeff", "#"];
  let seed = 7;
  const below = (limit: number) => (seed = seed * 48271 % 2147483647) % limit;
  for (let round = 0; round < 1000; round++) {
    const equals = Array.from({ length: below(8) }, () => pieces[below(pieces.length)]).join("");
    const changes = { created: [], modified: [], deleted: [] };
    const recording = {
      code: 0,
      signal: null,
      stdout: { equals },
      stderr: { equals: "" },
      changes,
      isUnhelpful: false,
    };
    const text = testText({ argv: [equals], isActionable: false }, recording);
    const [step] = JSON.parse(JSON.stringify(parseToml(text).steps));
    assert.deepEqual([step.argv, step.stdout.equals], [[equals], equals], text);
    assert.doesNotMatch(text, /[ \t\r]$/m);
  }
});
