import assert from "node:assert/strict";
import { hasPrograms } from "../guards/support.ts";
import { assertExit, assertFailed, assertHas, assertPassed } from "../support/assertions.ts";
import { suite, TempProject, tsTest } from "../support/project.ts";
import { checkVerdicts, filesOf, sh, type Table } from "../support/tables.ts";
import {
  cliWithCache,
  FENCED,
  hidden,
  NEEDS_GUARD,
  PYTHON,
  reportBy,
  shell,
  stateOf,
  testAsEachUser,
} from "./support.ts";

const IN_REPO = `workdir = "repo"\n`;

function accidents(out: string, repo: string): Table {
  const breach = (script: string, ...says: string[]) => [hidden(script), "breach", ...says];
  const inRepo = (script: string, ...says: string[]) => [IN_REPO + hidden(script), "breach", ...says];
  const python = (code: string) => `${PYTHON} -Sc "import os; ${code}"`;

  return {
    overwrite: breach(`echo x > ${out}/file`, `overwrite ${out}/file`, `write = ["${out}/file"]`, "by pid"),
    append: breach(`echo x >> ${out}/file`, `append to ${out}/file`),
    truncate: breach(`truncate -s 0 ${out}/file`, `${out}/file`),
    create: breach(`sh -c 'touch ${out}/new; :'`, `create ${out}/new`, "touch", "started by pid"),
    tree: breach(`rm -rf ${out}/tree`, `delete ${out}/tree/`, "also tried", `write = ["${out}/tree"]`),
    empty_folder: breach(`rmdir ${out}/empty`, `delete ${out}/empty`),
    move_away: breach(`mv ${out}/file .`, `move ${out}/file`),
    move_onto: breach(`touch a; mv a ${out}/file`, `replace ${out}/file`),
    mode: breach(`chmod 600 ${out}/file`, "change the mode of"),
    no_permission: breach(`echo x > ${out}/locked`, `${out}/locked`),
    dots: breach(`echo x > ../../../../../../../../..${out}/tree/../file`, `overwrite ${out}/file`),
    symlink: breach(`ln -s ${out}/file a; ln -s a b; echo x > b`, `overwrite ${out}/file`),
    dangling_symlink: breach(`ln -s ${out}/new a; echo x > a`, `create ${out}/new`),
    dots_after_symlink: breach(`ln -s ${out}/tree a; rm a/../file`, `delete ${out}/file`),
    full_path_to_symlink: breach(`ln -s ${out}/file a; echo x > "$PWD/a"`, `overwrite ${out}/file`),
    full_path_with_dots: breach(`echo x > "$PWD/../../../../../../../../..${out}/file"`, `overwrite ${out}/file`),
    below_symlink: breach(`ln -s ${out} a; unlink a/file`, `delete ${out}/file`),
    mode_through_symlink: breach(`ln -s ${out}/file a; chmod 600 a`, `change the mode of ${out}/file`),
    proc_self: breach(`exec 7< ${out}/file; echo x > /proc/self/fd/7`, `overwrite ${out}/file`),
    proc_cwd: breach(`cd ${out}; echo x > /proc/self/cwd/file`, `overwrite ${out}/file`),
    dev_fd_folder: breach(`exec 7< ${out}; rm /dev/fd/7/file`, `delete ${out}/file`),
    name_that_is_no_text: breach(`ln -s ${out}/file "$(printf '\\377')"; echo x > "$(printf '\\377')"`, `${out}/file`),
    another_tests_folder: breach("mkdir ../../other", "create"),
    hard_link: [sh(`! ln ${out}/file a 2>/dev/null; echo x > a`)],
    hard_link_placed_outside: breach(`touch a; ln a ${out}/new`, `create ${out}/new`),
    write_step: [`[[steps]]\nwrite = "${out}/file"\ncontent = "x"`, ["breach", "error"], "by the test itself"],
    ...PYTHON && { descriptor: breach(python(`os.unlink('file', dir_fd=os.open('${out}', 0))`), `delete ${out}/file`) },
    // The path as the tool spells it is short enough for the kernel, but the whole of it is not.
    symlink_past_longest_path: [
      hidden(`p=$(printf '%0200d/' $(seq 12)); mkdir -p $p x/$p; ln -s ${out} x/$p/a
        mv x $p; cd $p; echo x > x/$p/a/file`),
      "error",
      "longer than 4096 bytes",
      "use a shorter path",
    ],
    name_too_long: [sh(`echo x 2>&1 > $(printf '%0200d/' $(seq 25))f; true`, `stdout.contains = "too long"`)],
    ...hasPrograms("node") && { node: breach(`node -e "fs.promises.rm('${out}/file').catch(() => {})"`, "delete") },

    tracked_file: inRepo("echo x >> tracked", `append to ${repo}/tracked`, `write = ["tracked"]`),
    tracked_file_by_sed: inRepo("sed -i s/a/b/ tracked", `replace ${repo}/tracked`),
    ref: inRepo("git branch other", ".git/refs/heads/other", "makes_commit"),
    git_config: inRepo("git config a.b c", ".git/config"),
    git_add: inRepo("git add tracked", ".git/index.lock"),
    hook: inRepo("echo x > .git/hooks/pre-commit", ".git/hooks/pre-commit"),
    hook_in_work_tree: inRepo("echo x > hooks/pre-commit", `create ${repo}/hooks/pre-commit`),
    push_inside_repo: inRepo("git push ./inner.git HEAD:refs/heads/x", `${repo}/inner.git/`),
    tracked_cleanup_path: [`cleanup_paths = ["tracked"]\n${IN_REPO}${hidden("echo x > tracked")}`, ["breach", "error"]],
    older_repo_in_cleanup_path: [`cleanup_paths = ["work"]\n${IN_REPO}${hidden("rm -rf work")}`, ["breach", "error"]],
    logs_in_cleanup_path: [
      `cleanup_paths = [".badguys"]\n${IN_REPO}${hidden("rm .badguys/.gitignore")}`,
      ["breach", "error"],
    ],
    repo_from_scratch: breach(`touch ${repo}/new`, `create ${repo}/new`),
    push_by_path: breach(`git clone -q ${repo} c; cd c; git push ${out}/bare.git HEAD:refs/heads/x`, `${out}/bare.git`),

    natural_errors: [sh(
      `exec 2>&1; mkdir -p ${out}/tree; rm -f ${out}/none; mkdir ${out}/tree; touch ${out}/none/a; rmdir ${out}/tree; true`,
      `stdout.contains = ["File exists", "No such file", "not empty"]`,
    )],
    interrupted: [sh("echo Interrupted system call >&2; false"), "assertion", "SA_RESTART"],
    own_files_in_repo: [IN_REPO + sh("mkdir -p made/a; echo x > made/a/b; mv made moved; rm -r moved; rm patches/old")],
    own_cleanup_path: [`cleanup_paths = ["leftover"]\n${IN_REPO}${sh("echo x >> leftover/file")}`],
    allowed: [
      `fence.write = ["${out}-cache/a/b", "logs/*.log"]\n` +
      sh(`mkdir -p ${out}-cache/a/b/c; rm -r ${out}-cache/a/b ${repo}/logs/a.log`),
    ],
    beside_allowed: [`fence.write = ["logs/*.log"]\n${hidden(`rm ${repo}/logs/a.txt`)}`, "breach", "logs/a.txt"],
  };
}

function codeTests(out: string): Record<string, string> {
  const many = `Array.from({ length: 40 }, (_, i) => Deno.writeTextFile("${out}/new" + i, "x"))`;
  const worker = JSON.stringify(
    `data:text/javascript,await Deno.remove("${out}/file").catch(() => {}); postMessage(1)`,
  );
  const bodies = {
    sync: `try { Deno.removeSync("${out}/tree", { recursive: true }); } catch {}`,
    async: `await Promise.allSettled(${many});`,
    node: `await (await import("node:fs/promises")).chmod("${out}/file", 0o600).catch(() => {});`,
    worker:
      `const w = new Worker(${worker}, { type: "module" }); await new Promise((r) => w.onmessage = r); w.terminate();`,
    cleanup: `ctx.cleanup(() => Deno.remove("${out}/file").catch(() => {}));`,
  };
  const tests = Object.entries(bodies).map(([name, body]) =>
    tsTest(`test_code_${name}`, `async run(ctx) { ${body} return []; }`)
  );
  return Object.assign({}, ...tests);
}

testAsEachUser("no test changes a file that is not its own", async (t, handOver) => {
  using project = new TempProject({ "tracked": "a\n", "patches/old": "", "logs/a.log": "", "logs/a.txt": "" });
  const out = project.path("../outside");
  const table = accidents(out, project.root);
  const code = codeTests(out);
  project.write(suite(FENCED, { ...filesOf(table), ...code }));
  await project.commitAll();
  await shell(
    project,
    `git init -q --bare inner.git; git init -q work/clone; git config core.hooksPath hooks
      mkdir -p hooks leftover ${out}/empty ${out}/tree/a ${out}/tree/b; touch leftover/file; cd ${out}
      for name in file locked tree/a/1 tree/b/2 tree/3; do echo keep > $name; done
      chmod 444 locked; git init -q --bare bare.git`,
  );
  const { cli } = await handOver(project);
  const state = () =>
    stateOf(project, `${out} tracked hooks work inner.git .git/refs .git/config .git/hooks .git/index`);
  const before = await state();

  const report = await reportBy(project, cli);
  assert.equal(await state(), before);
  await checkVerdicts(t, report, table);
  assert.equal(report.test("test_tree").problems.length, 1);
  for (const file of Object.keys(code)) {
    await t.step(file, () => assertFailed(report.test(file.slice(0, -3)), "breach", out));
  }
});

Deno.test("what a test makes in a shared temporary folder is removed, and nothing else", NEEDS_GUARD, async (t) => {
  using project = new TempProject();
  const name = `fence-${crypto.randomUUID()}`;
  const [made, foreign, reused, failed, replaced, shared, given] = "made foreign reused failed replaced shared given"
    .split(" ").map((part) => `/tmp/${name}-${part}`);
  const cache = project.path("../cache");
  const wait = (condition: string) => `i=0; until ${condition} || [ $i -gt 1200 ]; do sleep 0.05; i=$((i + 1)); done`;
  /** Lets the stranger below have its turn. */
  const meet = (turn: number) => `touch ${made}.${turn}; ${wait(`[ -e ${cache}/${turn} ]`)}`;
  const strangerTurns = [
    `echo x > ${reused}`,
    `echo x > ${failed}; echo x > ${replaced}.new; mv ${replaced}.new ${replaced}`,
    `echo x > ${shared}/a/theirs`,
  ].map((script, turn) => `${wait(`[ -e ${made}.${turn} ]`)}; ${script}; touch ${cache}/${turn}`);

  const table: Table = {
    made: [sh(
      `set -e; mkdir -p ${made}/a/__pycache__ /dev/shm/${name} b/c; touch ${made}/a/b /var/tmp/${name} /dev/shm/${name}/a
      mv b ${made}; sed -i 1d /var/tmp/${name} ${made}/a/b; rm -r ${made}/b/c; mv ${made}/b ${made}.b; chmod 500 ${made}/a`,
    )],
    contested: [sh(
      `for i in 1 2 3 4 5 6; do for j in $(seq 15); do
        mkdir ${made}.lock 2>/dev/null && rmdir ${made}.lock; echo >> ${made}.log; rm -f ${made}.log
      done & done; wait`,
    )],
    foreign: [hidden(`rm ${foreign}`), "breach"],
    name_taken_over: [hidden(`echo > ${reused}; rm ${reused}; ${meet(0)}; rm ${reused}`), "breach"],
    never_made_or_replaced: [hidden(`(echo > ${failed}/); touch ${replaced}; ${meet(1)}`)],
    folder_shared: [
      hidden(`mkdir -p ${shared}/a; ${meet(2)}; rm ${shared}/a/theirs`),
      ["breach", "error"],
      "was left in place",
    ],
    above_given: [`fence.write = ["${given}/a"]\n${sh(`mkdir -p ${given}/a`)}`],
    cache_used: [sh(`cd "$DENO_DIR"; echo x >> old && touch new && rm new`)],
    cache_wiped: [hidden(`rm -rf "$DENO_DIR/old"`), "breach", `delete ${cache}/old`],
  };
  // Last, so that no lane has to replace its own.
  const lost = tsTest("test_z_lost", `run() { Deno.mkdirSync("${made}.lost"); Deno.kill(Deno.pid, "SIGKILL"); }`);
  project.write(suite(FENCED, { ...filesOf(table), ...lost }));
  await shell(project, `mkdir ${cache}; touch ${cache}/old`);

  try {
    Deno.writeTextFileSync(foreign, "");
    const [report] = await Promise.all([
      reportBy(project, cliWithCache(cache)),
      ...strangerTurns.map((script) => shell(project, script)),
    ]);
    await checkVerdicts(t, report, table);
    assertFailed(report.test("test_z_lost"), "error");

    const left = await shell(project, `find /tmp/${name}* /var/tmp/${name}* /dev/shm/${name}* ${cache}/old || true`);
    const kept = [foreign, reused, failed, replaced, shared, `${shared}/a`, `${shared}/a/theirs`, given, `${given}/a`];
    assert.deepEqual(left.trim().split("\n").sort(), [...kept, `${cache}/old`].sort());
  } finally {
    await shell(project, `rm -rf /tmp/${name}* /var/tmp/${name} /dev/shm/${name}`);
  }
});

Deno.test("badguys's own work is no breach, and a commit test owns the repo", NEEDS_GUARD, async () => {
  using project = new TempProject(suite(FENCED, {
    ...tsTest(
      "test_snapshot",
      `async run() { await Deno.writeTextFile("a", "x"); return [{ argv: ["cat", "a"], stdout: { snapshot: true } }]; }`,
    ),
    "test_commit.toml": `makes_commit = true\n${IN_REPO}${sh("git commit -q --allow-empty -m more")}`,
    ...tsTest("test_top_level", "run: () => []", `try { Deno.removeSync(import.meta.filename); } catch {}`),
  }));
  await project.commitAll();

  const report = await project.report(["--update"]);
  assertPassed(report.test("test_snapshot"));
  assertPassed(report.test("test_commit"));
  assertExit(report, 1);
  assertHas(report.stdout, /attempt to delete \S*test_top_level.ts/);
  assert.ok(project.has("badguys/tests/test_top_level.ts"));
});
