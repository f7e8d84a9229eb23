// The faults that need more than a shell script to show.
import assert from "node:assert/strict";
import { assertHas } from "../support/assertions.ts";
import { TempProject } from "../support/project.ts";
import { sweepScripts, withScript } from "./judging.ts";
import { has, ON_LINUX, PYTHON, sweepIn } from "./support.ts";

const WITH_PERL = { ignore: ON_LINUX.ignore || !has("perl") };

/** Prints its port, and then sends each client eight bytes. */
const SERVER = `socket S, AF_INET, SOCK_STREAM, 0; bind S, pack_sockaddr_in(0, INADDR_LOOPBACK); listen S, 9;
  syswrite STDOUT, (unpack_sockaddr_in(getsockname S))[0];
  $SIG{PIPE} = "IGNORE"; alarm 300;
  while (accept C, S) { syswrite C, "12345678"; close C }`;

Deno.test("a reset that is taken for the end, and a short count that is ignored", WITH_PERL, async () => {
  await using server = new Deno.Command("perl", { args: ["-MSocket", "-e", SERVER], stdout: "piped" }).spawn();
  const reader = server.stdout.getReader();
  const port = new TextDecoder().decode((await reader.read()).value);
  await reader.cancel();

  const fetching = (onError: string) =>
    `exec perl -MSocket -e 'socket S, AF_INET, SOCK_STREAM, 0;
    connect S, pack_sockaddr_in(${port}, INADDR_LOOPBACK) or die "$!\\n";
    print $b while $n = sysread S, $b, 4; defined $n or ${onError}'`;
  const saving = (test: string) =>
    `exec perl -e 'open F, ">t" and syswrite(F, "12345678") ${test} or unlink("t"), die "cannot save\\n"; rename "t", "f"'`;

  const [reset, cut, ...careful] = await sweepScripts([
    ["net", fetching("1")],
    ["short", saving("> 0")],
    ["net", fetching('die "$!\\n"')],
    ["short", saving("== 8")],
  ]);
  assertHas(reset.messages.join(), "silent_failure", "was reset after its first read", 'stopped after "1234"');
  assertHas(cut.messages.join(), "silent_failure", "took 4 of 8 bytes", "4 bytes of wrong content", "severity: high");
  assert.deepEqual(careful.map(({ points, found }) => [points, found]), [[2, []], [1, []]]);
});

Deno.test("a copy between two files is cut short too", { ignore: ON_LINUX.ignore || !has("python3") }, async () => {
  const copying = (call: string) =>
    `exec ${PYTHON} -I -S -c 'import os
i, o = os.open("f", os.O_RDONLY), os.open("t", os.O_WRONLY | os.O_CREAT)
print(os.${call}, os.lseek(i, 0, os.SEEK_CUR), os.lseek(o, 0, os.SEEK_CUR), open("t").read(1))
os.rename("t", "f")'`;

  const [sent, copied] = await sweepScripts([
    ["short", copying("sendfile(o, i, None, 99)")],
    ["short", copying("copy_file_range(i, o, 99, 0, 0)")],
  ]);
  assertHas(sent.messages.join(), "silent_failure", "took 2 of 4 bytes", "2 2 2 b");
  assertHas(copied.messages.join(), "silent_failure", "took 2 of 4 bytes", "2 0 0 b");
});

Deno.test("a failure at the second file loses nothing of the first", ON_LINUX, async () => {
  using project = withScript("exec gzip -n f g");
  project.write({ "fx/g": "c\n" });
  const { points, findings } = await sweepIn(project, ["--faults", "full,read"], "./tool");
  assert.deepEqual(findings, []);
  assert.ok(points >= 8);
});

Deno.test("HOME is swept, from a fixture of its own", ON_LINUX, async () => {
  using project = withScript('old=$(cat ~/.rc) && echo "$old b" > ~/.rc');
  project.write({ "home/.rc": "a\n" });
  const { findings } = await sweepIn(project, ["--home", "home", "--faults", "disk"], "./tool");
  const found = findings.map(({ id, severity, paths }) => [id, severity, paths]);
  assert.deepEqual(found, [["data_loss:disk:write:~/.rc:1", "high", ["~/.rc"]]]);
  assert.equal(project.read("home/.rc"), "a\n");
});

Deno.test(
  "a journal that the next open rolls back is low",
  { ignore: ON_LINUX.ignore || !has("sqlite3") },
  async () => {
    using project = new TempProject({ "fx/keep": "" });
    new Deno.Command("sqlite3", { args: [project.path("fx/db"), "create table t(x); insert into t values (1)"] })
      .outputSync();

    const check = `test "$(sqlite3 db 'pragma integrity_check')" = ok`;
    const flags = ["--faults", "kill", "--path", "db", "--check", check, "--fail-on", "medium"];
    const { success, findings } = await sweepIn(project, flags, "sqlite3", "db", "insert into t values (2)");
    assert.deepEqual([success, findings.map(({ kind, severity }) => [kind, severity])], [true, [["data_loss", "low"]]]);
  },
);
