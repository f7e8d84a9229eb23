import assert from "node:assert/strict";
import { HAS_KERNEL_GUARD } from "../guards/support.ts";
import { assertHas } from "../support/assertions.ts";
import { ExecProject, kindsOf } from "./support.ts";

const ignore = !HAS_KERNEL_GUARD;

async function repoWithHome() {
  const project = new ExecProject({
    ".gitignore": "build/\n*.log\n",
    "app/tracked": "old\n",
    "app/build/kept": "old\n",
  });
  await project.commitAll();
  await project.git("add", "-f", "app/build/kept");
  await project.git("config", "core.hooksPath", "app/tools.log/hooks");
  project.write({
    "app/tools.log/hooks/pre-push": "old\n",
    "app/tools.log/state": "",
    "app/build/out": "",
    "app/a.log": "",
    "app/notes/draft": "old\n",
    "app/notes/b.log": "",
    "top.log": "",
  });
  project.outside.write({ "home/.profile": "old\n", "tmp/theirs": "old\n" });

  const places = { HOME: project.outside.path("home"), TMPDIR: project.outside.path("tmp") };
  const deno = JSON.parse(new TextDecoder().decode(
    new Deno.Command(Deno.execPath(), { args: ["info", "--json"] }).outputSync().stdout,
  ));
  return {
    project,
    options: { cwd: "app", env: { ...places, XDG_CACHE_HOME: "", GOCACHE: "", DENO_DIR: deno.denoDir } },
  };
}

Deno.test("the command owns what it makes, what git ignores and the caches, and no more", { ignore }, async () => {
  const { project, options } = await repoWithHome();
  using _ = project;

  const own = [
    "mkdir -p new/deep && echo x >new/deep/f && git init -q new && rm -r new",
    "echo x >notes/new && echo x >tools.log/state && echo x >tools.log/new",
    "echo x >build/out && rm a.log notes/b.log",
    `f=$(mktemp -d) && echo x >"$f/f"`,
    `f=$(mktemp -p /tmp) && rm "$f"`,
    "mkdir -p ~/.cache/go-build/00",
    "git status >/dev/null",
  ];
  const foreign = ["tracked", "build/kept", "notes/draft", "../top.log", "../new", "../.git/config", "$HOME/.profile"]
    .concat(
      "$HOME/.cache/other",
      "$TMPDIR/theirs",
      "$OUTSIDE/new",
      "tools.log/hooks/pre-push",
      "tools.log/hooks/update",
    );

  const script = [
    ...own.map((line) => `${line} || echo 'refused: ${line}'`),
    ...foreign.map((path) => `(echo x >>"${path}") 2>/dev/null && echo 'changed: ${path}'`),
    "true",
  ];
  const report = await project.script(script.join("\n"), [], options);

  assert.deepEqual([report.stdout, report.code, [...new Set(kindsOf(report))]], ["", 1, ["breach"]]);
  for (const path of foreign) assertHas(report.stderr, path.replace(/^(?:\.\.|\$\w+)/, ""));
  assert.equal(project.read("app/tracked") + project.outside.read("home/.profile"), "old\nold\n");
});

Deno.test("the flag that a breach names allows it, and report mode only notes it", { ignore }, async () => {
  const { project, options } = await repoWithHome();
  using _ = project;
  const script = "echo x >tracked; echo x >~/.profile";

  const blocked = await project.script(script, [], options);
  const flags = blocked.problems.flatMap(({ message }) => message.match(/add (--write) (\S+)/)!.slice(1));
  assert.deepEqual(flags, ["--write", "tracked", "--write", "~/.profile"]);

  const allowed = await project.script(script, flags, options);
  assert.deepEqual([allowed.code, allowed.output, project.read("app/tracked")], [0, "", "x\n"]);

  const noted = await project.script("echo y >tracked; touch ~/a ~/b", ["--fence", "report"], options);
  assert.deepEqual([noted.code, noted.problems, noted.notes!.length, project.read("app/tracked")], [0, [], 2, "y\n"]);
  assertHas(noted.stderr, "--- NOTE:", "--write for each of these paths");
});
