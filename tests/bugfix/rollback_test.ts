import assert from "node:assert/strict";
import { assertExit, assertHas } from "../support/assertions.ts";
import { assertClean, commits, loop, ONCE, planted, repo } from "./support.ts";

Deno.test("a rollback restores every byte, whatever git converts, and permissions and empty folders", async () => {
  const exact = {
    "notes.nb": "code\nOUTPUT 42\n",
    "unix.sh": "echo a\necho b\n",
    "mixed.txt": "a\r\nb\n",
    "stamp.c": "$Id: mine $\n",
    "private": "key\n",
    "opened": "key\n",
    "vault/only": "key\n",
  };
  using project = await repo(
    {
      ...planted({ a: "bad", b: "bad" }),
      ...exact,
      "tests/logs.sh": "echo > logs/run",
      ".gitattributes": "*.nb filter=strip\n*.c ident\n",
    },
    `case $name in
      a) echo other > notes.nb; rm stamp.c; git checkout stamp.c
        for file in unix.sh mixed.txt private; do echo junk >> $file; done; rm stamp.c
        chmod 644 opened; rm -r vault unused; echo > logs/deep/junk ;;
      b) echo ok > src/b; printf 'new\\nOUTPUT 1\\n' > new.nb
        rm notes.nb unix.sh; git checkout notes.nb unix.sh ;;
    esac`,
  );
  await project.git("config", "filter.strip.clean", "sed /OUTPUT/d");
  await project.git("config", "core.autocrlf", "true");
  await project.git("add", "--renormalize", ".");
  await project.commitAll();
  for (const folder of ["logs/deep", "unused"]) Deno.mkdirSync(project.path(folder), { recursive: true });
  const modes = { "private": 0o600, "opened": 0o600, "vault": 0o700, "logs/deep": 0o750, "unused": 0o755 };
  for (const [path, mode] of Object.entries(modes)) Deno.chmodSync(project.path(path), mode);

  const result = await loop(project, ONCE);
  assert.deepEqual(result.totals, [2, 1, 1, 0], result.output);
  for (const [path, content] of Object.entries(exact)) assert.equal(project.read(path), content);
  for (const [path, mode] of Object.entries(modes)) assert.equal(Deno.statSync(project.path(path)).mode! & 0o777, mode);
  assertHas(project.read(result.bug("a").fix_result.patch!), "-OUTPUT 42");

  // A commit is converted as any other would be.
  assert.deepEqual((await commits(project)).at(-1), ["new.nb", "src/b"]);
  assert.deepEqual([await project.git("show", "HEAD:new.nb"), project.read("new.nb")], ["new", "new\nOUTPUT 1\n"]);
  await assertClean(project);
  assert.equal(project.has(".git/badguys-snapshots"), false);
});

Deno.test("a journal of the first release still opens", async () => {
  using project = await repo(planted({ a: "bad", b: "bad" }), "");
  project.write({ "src/a": "ok\n" });
  await project.git("add", "src/a");
  const [commit, verified] = [await project.git("rev-parse", "HEAD"), await project.git("write-tree")];
  await project.git("reset", "-q");

  // As that release writes it when it is killed, but for the two ids.
  project.write({
    "src/b": "half\n",
    ".badguys/bug-fix/unfinished.json":
      `{"format_version":1,"activity":"fixing b","commit":"${commit}","verified":"${verified}"}`,
  });

  const result = await loop(project);
  assertExit(result, 1, "killed while fixing b", "verified fixes in src/a;", "unverified changes in src/b;");
  await project.git("apply", "--reverse", ...result.error!.match(/\S+\.patch/g)!);
  await assertClean(project);
});

Deno.test("with core.fileMode off, a fix is judged without the modes that git would not commit", async () => {
  using project = await repo(
    {
      ...planted({ both: "bad", idle: "bad", only: "bad" }),
      "tests/both.sh": "[ -x src/both ] && grep ok src/both",
      "tests/fresh.sh": "[ -x src/fresh ]",
      "tests/only.sh": "[ -x src/only ]",
    },
    "[ $name = only ] || echo ok > src/$name; chmod +x src/$name",
  );
  await project.git("config", "core.fileMode", "false");
  const { mode } = Deno.statSync(project.path("src/idle"));

  const result = await loop(project, ONCE);
  assert.deepEqual(await commits(project), [["src/idle"]], result.output);
  for (const name of ["both", "fresh", "only"]) {
    assertHas(result.bug(name).fix_result.error!, "core.fileMode is false", `mode to src/${name};`);
  }
  for (const name of ["both", "idle", "only"]) assert.equal(Deno.statSync(project.path(`src/${name}`)).mode, mode);
  await assertClean(project);
});
