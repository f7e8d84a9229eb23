import assert from "node:assert/strict";
import { HAS_KERNEL_GUARD } from "../guards/support.ts";
import { start } from "../support/project.ts";
import { ExecProject, type ExecReport } from "./support.ts";

const ignore = !HAS_KERNEL_GUARD;

function blocked(report: ExecReport): string[] {
  return report.problems.map(({ kind, message }) => `${kind} ${message.match(/(?:real|mock|absent)-[\w-]+/)}`).sort();
}

Deno.test(
  "the suite's own mocks may bear a prohibited name, and the real program may not run",
  { ignore },
  async () => {
    using project = new ExecProject({
      "mocks/aider": `#!/usr/bin/env sh\necho "ran $1"\n`,
      "mocks/binstub": `#!/bin/sh\necho "ran $1"\n`,
      "vendor/node_modules/agent/claude": "#!/bin/sh\necho DECOY RAN\n",
      "wrappers/claude": `#!/bin/sh\nexec "$OUTSIDE/bin/claude" "$@"\n`,
    });
    await project.commitAll();
    project.write({ "untracked/claude": "#!/bin/sh\necho DECOY RAN\n" });

    const script = `
mkdir -p new linked hard binary node_modules/agent venv/bin
printf '#!/bin/sh\\necho "ran $1"\\n' >new/draft; chmod +x new/draft; mv new/draft new/claude
cp -p new/claude node_modules/agent/claude; cp /bin/true binary/claude
touch venv/pyvenv.cfg; cp new/claude venv/bin/aider
ln -s ../mocks/binstub linked/codex; ln -s "$OUTSIDE/bin/claude" linked/claude

PATH=$PWD/mocks:$PATH aider mock-tracked
env PATH="/absent:$PWD/new:$PATH" claude mock-written
PATH=$PWD/new:$PATH sh -c 'claude mock-in-shell'
sh new/claude mock-interpreted
linked/codex mock-linked
bash -c 'claude() { echo "ran $1"; }; export -f claude; bash -c "claude mock-function"'
env PATH=/absent claude absent-hidden

claude real-by-name
wrappers/claude real-wrapped
untracked/claude real-untracked
linked/claude real-linked
binary/claude real-binary
node_modules/agent/claude real-installed
vendor/node_modules/agent/claude real-vendored
venv/bin/aider real-venv
env kiro-cli real-not-installed
env PATH="/absent:$PATH" perl -e 'exec "absent-tool", "x"; exec "kiro-cli", "real-second-search"'
true`;
    const report = await project.script(script, [], project.withShortPath);

    const mocks = ["tracked", "written", "in-shell", "interpreted", "linked", "function"];
    assert.equal(report.stdout, mocks.map((name) => `ran mock-${name}\n`).join(""));
    const real = [
      "by-name",
      "wrapped",
      "untracked",
      "linked",
      "binary",
      "installed",
      "vendored",
      "venv",
      "not-installed",
      "second-search",
    ];
    assert.deepEqual(blocked(report), real.map((name) => `prohibited real-${name}`).sort());
    assert.doesNotMatch(report.output, /DECOY/);
    assert.equal(report.code, 1);
  },
);

Deno.test("a program is not taken for missing because its path is unusual", { ignore }, async () => {
  using project = new ExecProject({ "own/amp/__main__.py": "" });
  const decoy = `console.log("DECOY RAN");\n`;
  project.outside.write({ "js/claude.js": decoy, "node_modules/@openai/codex/index.js": decoy });
  const odd = `"$OUTSIDE/$(printf 'caf\\351')"`;
  const setUp = `mkdir ${odd} ${odd}-empty && cp "$OUTSIDE/bin/claude" ${odd} && ln -s /bin/sh ${odd}`;
  await start(["sh", "-c", setUp], project.root, { env: project.env }).finished;

  try {
    // `node` and `python3` are stand-ins here: the verdict comes before they start.
    const script = `
mkdir new; printf '#!/bin/sh\\necho "ran $1"\\n' >new/claude; chmod +x new/claude
ln -s /bin/true node; ln -s /bin/true python3; ln -s /proc/self/cwd here; top=$PWD

(PATH=$PWD/new:$PATH; bash claude mock-searched)
(cd new; /proc/self/cwd/claude mock-in-proc)
env PATH=${odd}-empty:$PWD/new:$PATH claude mock-past-odd-folder
./python3 own/amp absent-own-folder
./node nowhere/claude absent-script

${odd}/claude real-odd-folder
(cd ${odd}; ./claude real-odd-cwd)
sh ${odd}/claude real-odd-script
${odd}/sh "$OUTSIDE/bin/claude" real-odd-interpreter
(cd "$OUTSIDE/bin"; /proc/self/cwd/claude real-in-proc; "$top/here/claude" real-linked-to-proc)
bash claude real-searched
./node "$OUTSIDE/js/claude" real-without-extension
./node "$OUTSIDE/node_modules/@openai/codex" real-package-folder
perl -e 'exec "/absent/kiro-cli", "x"; exec "kiro-cli", "real-after-a-miss"'
perl -e 'exec "/absent/bunx", "x"; exec "bunx", "kiro-cli", "real-wrapper-after-a-miss"'
true`;
    const report = await project.script(script, [], project.withShortPath);

    assert.equal(report.stdout, "ran mock-searched\nran mock-in-proc\nran mock-past-odd-folder\n", report.output);
    const real = `odd-folder odd-cwd odd-script odd-interpreter in-proc linked-to-proc searched without-extension
      package-folder after-a-miss wrapper-after-a-miss`.split(/\s+/);
    assert.deepEqual(blocked(report), real.map((name) => `prohibited real-${name}`).sort());
    assert.doesNotMatch(report.output, /DECOY/);
  } finally {
    await start(["sh", "-c", `rm -r ${odd} ${odd}-empty`], project.root, { env: project.env }).finished;
  }
});

Deno.test("the user's rules add to the config's, and know no mocks", { ignore }, async () => {
  const mock = `#!/bin/sh\necho "ran $*"\n`;
  using project = new ExecProject({ "aider": mock, "shipit": mock }, `prohibit = ["shipit deploy"]`);
  await project.commitAll();

  const script = "./aider mock-flag; ./shipit deploy mock-config; ./shipit deploy preview; ./shipit status";
  const report = await project.script(script, ["--prohibit", "aider", "--allow", "shipit deploy preview"]);

  assert.deepEqual(blocked(report), ["prohibited mock-config", "prohibited mock-flag"]);
  assert.equal(report.stdout, "ran deploy preview\nran status\n");
});
