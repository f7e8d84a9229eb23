import assert from "node:assert/strict";
import { HAS_KERNEL_GUARD } from "../guards/support.ts";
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

    const report = await project.script(`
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
true`);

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

Deno.test("the user's rules add to the config's, and know no mocks", { ignore }, async () => {
  const mock = `#!/bin/sh\necho "ran $*"\n`;
  using project = new ExecProject({ "aider": mock, "shipit": mock }, `prohibit = ["shipit deploy"]`);
  await project.commitAll();

  const script = "./aider mock-flag; ./shipit deploy mock-config; ./shipit deploy preview; ./shipit status";
  const report = await project.script(script, ["--prohibit", "aider", "--allow", "shipit deploy preview"]);

  assert.deepEqual(blocked(report), ["prohibited mock-config", "prohibited mock-flag"]);
  assert.equal(report.stdout, "ran deploy preview\nran status\n");
});
