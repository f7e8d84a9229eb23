// PsFamily is how macOS finds a test's processes. It needs only `ps`, so it runs here on any system.
import assert from "node:assert/strict";
import { Command } from "../../lib/process/command.ts";
import { endProcesses, pidsOf, signal } from "../../lib/process/family.ts";
import { PsFamily } from "../../lib/process/ps_family.ts";
import { eventually } from "../support/assertions.ts";
import { TempProject } from "../support/project.ts";
import { DAEMONIZE, HAS_PS, hasPrograms, pathOf, Sleeper } from "./support.ts";

Deno.test(
  "PsFamily finds processes by group, mark and parent",
  { ignore: !HAS_PS || !hasPrograms("perl") },
  async () => {
    using project = new TempProject({ "bin/daemonize": DAEMONIZE });
    const mark = crypto.randomUUID();
    const family = new PsFamily(`MARK=${mark}`);
    const [inGroup, marked, belowMarked, stranger, blindSpot] = Array.from({ length: 5 }, () => new Sleeper());
    const all = [inGroup, marked, belowMarked, stranger, blindSpot];
    const script = `trap '' TERM
    env -i ${inGroup.command} >&- 2>&- &
    daemonize ${marked.command}
    daemonize sh -c 'env -i ${belowMarked.command}; :'
    MARK=${mark}0 daemonize ${stranger.command}
    env -i bin/daemonize ${blindSpot.command}`;
    using command = new Command(
      { argv: ["sh", "-c", script], cwd: project.root, env: { ...pathOf(project), MARK: mark }, pipeStdin: false },
      { family, killGraceSeconds: 0.1, pipeGraceSeconds: 30, detached: true },
    );
    try {
      await command.finish();
      await eventually("all are asleep", () => all.every(({ pids }) => pids.length === 1));
      assert.equal(family.commandOf(marked.pids[0]).join(" "), marked.command);
      assert.deepEqual(await endProcesses(() => pidsOf(family), 0.1), []);
      assert.deepEqual(all.map(({ pids }) => pids.length), [0, 0, 0, 1, 1]);
    } finally {
      for (const pid of all.flatMap(({ pids }) => pids)) signal(pid, "SIGKILL");
    }
  },
);
