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

Deno.test("the fix for a name that looks random says so, and allows no more than that file", () => {
  const fixFor = (action: string, subject: string) =>
    new BreachLog({ mode: "block", root: "/home/me/repo", home: "/home/me" })
      .add({ pid: 1, action, subject, allowedBy: { key: "write", value: subject } }, () => []).fix;

  for (const name of ["sedAbcdef", "f.16438", "tmpk_xyabcd"]) {
    assert.ok(fixFor("create", `/home/me/${name}`).includes(`["~/${name}"] (if that name differs`), name);
  }
  assert.doesNotMatch(fixFor("create", "/srv/1/notes.txt"), /differs/);
  assert.doesNotMatch(fixFor("delete", "/srv/f.16438"), /differs/);
});
