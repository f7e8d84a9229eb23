import assert from "node:assert/strict";
import { BreachLog } from "./breaches.ts";

/** The `write` entry that each problem suggests, after deletions that are given as `PID PATH`. */
function suggestions(...deletions: string[]): string[] {
  const log = new BreachLog({ mode: "block", root: "/home/me/repo", home: "/home/me" });
  const fixes = new Map();

  for (const [pid, path] of deletions.map((deletion) => deletion.split(" "))) {
    const problem = log.add(
      { pid, action: "delete", subject: path, allowedBy: { key: "write", value: path } },
      () => [],
    );
    if (problem) fixes.set(problem.summary, problem.fix.match(/\["(.*)"\]/)[1]);
  }
  return [...fixes.values()];
}

Deno.test("repeats under one folder are one problem, whose fix covers them all", () => {
  assert.deepEqual(suggestions("1 /srv/a/x", "2 /srv/a/x"), ["/srv/a/x"]);
  assert.deepEqual(suggestions("1 /srv/a/x", "2 /srv/a/y", "3 /srv/a/b/z"), ["/srv/a"]);
  assert.deepEqual(suggestions("1 /home/me/a/b/x", "1 /home/me/a/c/y"), ["~/a"]);
  assert.deepEqual(suggestions("1 /home/me/repo/a/x", "1 /home/me/.ssh/id", "1 /etc/x"), [
    "a/x",
    "~/.ssh/id",
    "/etc/x",
  ]);
  assert.deepEqual(suggestions(...Array.from({ length: 5000 }, (_, i) => `1 /srv/a/${i % 50}/${i}`)), ["/srv/a"]);
});

Deno.test("a temporary file is allowed by its folder, unless that is as wide as the home or the repo", () => {
  const suggestion = (subject: string) => {
    const log = new BreachLog({ mode: "block", root: "/home/me/repo", home: "/home/me" });
    const breach = {
      pid: 1,
      action: "create",
      subject,
      isTemporary: true,
      allowedBy: { key: "write", value: subject },
    };
    return log.add(breach, () => []).fix.match(/\["(.*)"\]/)[1];
  };

  const paths = ["/home/me/.config/tool/sedA1b2C3", "/home/me/sedA1b2C3", "/home/me/repo/sedA1b2C3", "/etc/sedA1b2C3"];
  assert.deepEqual(paths.map(suggestion), ["~/.config/tool", "~/sedA1b2C3", "sedA1b2C3", "/etc/sedA1b2C3"]);
});
