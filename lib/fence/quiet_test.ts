import assert from "node:assert/strict";
import { QUIET_REFUSALS } from "./quiet.ts";
import { isOwnName, namesAskedIn } from "./sockets/lookups.ts";

Deno.test("the manual lists exactly the quiet refusals", () => {
  const page = Deno.readTextFileSync(new URL("../../docs/fence.md", import.meta.url));
  const section = page.split("## Refused quietly")[1].split("\n## ")[0];
  const rows = [...section.matchAll(/^\| (.*?) +\|/gm)].slice(2).map(([, name]) => name);
  assert.deepEqual(rows, QUIET_REFUSALS.map(({ name }) => name));
});

Deno.test("only a git command that can do without the index's lock is refused it quietly", () => {
  const { by } = QUIET_REFUSALS.find(({ name }) => name.includes("index"));
  for (const line of ["git status", "/usr/bin/git -C add -c a=b diff", "git update-index -q --refresh"]) {
    assert.ok(by(line.split(" ")), line);
  }
  for (const line of ["git add status", "git -C status commit", "git update-index --refresh a", "rm status"]) {
    assert.ok(!by(line.split(" ")), line);
  }
});

Deno.test("Deno's update check is quiet, but no other lookup, and no upgrade", () => {
  const { subject, by } = QUIET_REFUSALS.find(({ name }) => name.includes("update check"));
  assert.ok(subject.test("dl.deno.land") && subject.test("dl.deno.land.lan") && !subject.test("deno.land"));
  assert.ok(by(["/bin/deno", "run", "a"]) && !by(["deno", "upgrade"]) && !by(["curl", "a"]));
});

Deno.test("a question for a name server is found, and told from one for this machine", () => {
  assert.deepEqual(namesAskedIn("junk\x12\x34\x01\0\0\x01\0\0\0\0\0\0\x03Api\x07example\0\0\x01\0\x01junk"), [
    "api.example",
  ]);
  for (const name of ["box", "box.lan", "localhost", "1.0.0.127.in-addr.arpa"]) {
    assert.ok(isOwnName(name, "Box", ["lan"]));
  }
  for (const name of ["box.example", "boxes", "1.2.0.192.in-addr.arpa"]) assert.ok(!isOwnName(name, "Box", ["lan"]));
});
