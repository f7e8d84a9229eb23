import assert from "node:assert/strict";
import { HAS_KERNEL_GUARD, hasPrograms } from "../guards/support.ts";
import { assertExit, assertHas } from "../support/assertions.ts";
import { CLI, start, TempProject } from "../support/project.ts";
import { ExecProject, kindsOf, untilThereIs } from "./support.ts";

const ignore = !HAS_KERNEL_GUARD;

async function repoWithHome() {
  const project = new ExecProject({
    ".gitignore": "build/\n*.log\n",
    "Cargo.toml": "",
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
  project.outside.write({ "home/.profile": "old\n", "tmp/theirs": "old\n", "outOfDate": "old\n" });

  const places = {
    HOME: project.outside.path("home"),
    TMPDIR: project.outside.path("tmp"),
    NPM_CONFIG_CACHE: project.outside.path("npm"),
    CARGO_HOME: "",
    CARGO_TARGET_DIR: project.outside.path("built/"),
    CARGO_BUILD_BUILD_DIR: project.outside.path("out"),
  };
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
    `mkdir -p ~/.cache/go-build/00 "$NPM_CONFIG_CACHE/_logs"`,
    "git status >/dev/null",
    // As pytest and cargo make their caches.
    "mv $(mktemp -d ../pytest-cache-files-XXXXXXXX) ../.pytest_cache",
    "mv $(mktemp -d ../targetXXXXXX) ../target && echo x >../target/f",
    `mv "$(mktemp -d "$OUTSIDE/builtXXXXXX")" "$CARGO_TARGET_DIR"`,
    `mkdir ~/.cargo && mv "$(mktemp -d ~/.cargo/gitXXXXXX)" ~/.cargo/git`,
  ];
  const foreign = ["tracked", "build/kept", "notes/draft", "../top.log", "../new", "../.git/config", "$HOME/.profile"]
    .concat(
      "$HOME/.cache/other",
      "$TMPDIR/theirs",
      "$OUTSIDE/new",
      // It is named like a draft of the cache `out`.
      "$OUTSIDE/outOfDate",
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

Deno.test("neither a project, a tracked file nor a special one is taken for a cache", { ignore }, async () => {
  using tmp = new TempProject({ "jest_demo/tracked": "kept\n", "jest_demo/cache/t": "kept\n", "jest_0/entry": "" });
  const project = tmp.path("jest_demo");
  await start(["sh", "-ec", "git init -q; git add .; mkfifo ../null"], project).finished;

  const victims = ["tracked", "cache/t", ".git/HEAD", ".git/info/exclude", "../null"];
  const env = {
    TMPDIR: tmp.root,
    GOCACHE: `${project}/cache`,
    UV_CACHE_DIR: `${project}/.git/info`,
    MYPY_CACHE_DIR: tmp.path("null"),
  };
  assertExit(await start([...CLI, "exec", "--", "rm", "-f", ...victims], project, { env }).finished, 1, "breach");
  for (const path of victims) assert.ok(tmp.has(`jest_demo/${path}`), path);

  // Beside any other project, that name is a cache's.
  tmp.write({ "app/file": "" });
  assertExit(await start([...CLI, "exec", "--", "rm", "../jest_0/entry"], tmp.path("app"), { env }).finished, 0);
});

Deno.test("submodules, other work trees and a repo in HOME keep what is theirs", { ignore }, async () => {
  using project = new TempProject({
    ".gitignore": ".history/\ntrees/\nbuild/\ntmp/\nproject/\n",
    "sub/src/t": "",
    "sub/.gitignore": "hooks/\n",
    "sub/hooks/pre-commit": "",
    "build/debug/x/log": "",
    "tmp/pytest-of-me/old": "",
    "project/source": "",
    "app/.pytest_cache/old": "",
    "app/tests/t": "",
  });
  const setUp = `git() { command git -c user.name=a -c user.email=a@a -c protocol.file.allow=always "$@"; }
    cd sub; git init -q; git add .; git commit -qm a; git config core.hooksPath hooks; cd ..
    git init -q --separate-git-dir .history; git submodule add -q ./sub sub; git add .gitignore; git commit -qm a
    git worktree add -q trees/one; git -C sub worktree add -q ../trees/two
    git worktree add -q .history/inner; mkdir .history/inner/build; touch .history/inner/build/log`;
  assertExit(await start(["sh", "-ec", setUp], project.root).finished, 0);
  const remove = (paths: string[], cwd: string, env = {}) =>
    project.run(["exec", "--", "rm", "-f", ...paths], { cwd, env });

  const victims = ["sub/src/t", "sub/hooks/pre-commit", "trees/one/.gitignore", "trees/two/src/t", ".history/index"];
  assertExit(await remove(victims, ".", { CARGO_TARGET_DIR: project.path("sub/src") }), 1, "breach");
  const DENO_DIR = Deno.env.get("DENO_DIR") ?? `${Deno.env.get("HOME")}/.cache/deno`;
  // HOME need not be spelled as the repo's path is.
  Deno.symlinkSync(".", project.path("alias"));
  assertExit(await remove(["source"], "project", { HOME: `${project.path("alias")}/`, DENO_DIR }), 1, "breach");
  for (const path of [...victims, "project/source"]) assert.ok(project.has(path), path);

  assertExit(await project.run(["exec", "--", "touch", "sub/hooks/pre-push"]), 1, "breach");
  assert.ok(!project.has("sub/hooks/pre-push"));

  assertExit(await remove(["log"], "build/debug/x"), 0);
  assertExit(await remove(["build/log"], ".history/inner"), 0);
  const caches = ["../../tmp/pytest-of-me/old", "../.pytest_cache/old"];
  assertExit(await remove(caches, "app/tests", { TMPDIR: project.path("tmp") }), 0);
});

Deno.test("a breach says so if git could not tell what it ignores", { ignore }, async () => {
  using project = new ExecProject({ ".git": "gitdir: gone\n", ".gitignore": "*.log\n", "a.log": "" });
  assertExit(await project.script("echo x >a.log; true"), 1, "breach", "git cannot read this repo", "gone");
});

Deno.test("what the command owns is checked anew for each call", { ignore }, async () => {
  using project = new TempProject({ "victim/file": "kept\n" });
  // First a symlink takes the place of a folder of the command's, and then a stranger's folder does.
  const script = `mkdir -p a/in b; echo x > a/in/file; rm -r a/in; ln -s ../victim a/in; echo x > a/in/file
    echo x > b/file; echo > b/ready; ${untilThereIs("b/theirs")}; echo x > b/theirs; echo x > b/file; true`;
  const stranger = `${untilThereIs("b/ready")}; mkdir new; echo kept | tee new/file > new/theirs; mv b old; mv new b`;

  const [ran] = await Promise.all([
    start([...CLI, "exec", "--", "sh", "-c", script], project.root).finished,
    start(["sh", "-c", stranger], project.root).finished,
  ]);
  assertExit(ran, 1, "victim/file", "b/theirs");
  for (const file of ["victim/file", "b/theirs", "b/file"]) assert.equal(project.read(file), "kept\n");
});

const canChroot = !ignore && hasPrograms("unshare", "perl") &&
  (await start(["unshare", "-r", "true"], "/").finished).code === 0;

Deno.test("after chroot, a path starts from the new root", { ignore: !canChroot }, async () => {
  using project = new TempProject();
  // Read from the old root, this is a file in the command's own folder.
  const path = project.path("made/file");
  project.write({ [`jail${path}`]: "kept\n" });

  const program = `mkdir "made"; chroot "jail" or die; open my $file, ">", $ARGV[0]`;
  const ran = await start([...CLI, "exec", "--", "unshare", "-r", "perl", "-e", program, path], project.root).finished;
  assertExit(ran, 1, `jail${path}`);
  assert.equal(project.read(`jail${path}`), "kept\n");
});
