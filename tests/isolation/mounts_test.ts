// Each run here has a mount namespace of its own.
import assert from "node:assert/strict";
import { QUICK } from "../support/cases.ts";
import { CLI, start, suite, TempProject } from "../support/project.ts";
import { checkVerdicts, filesOf, sh, type Table } from "../support/tables.ts";

const ignore = Deno.build.os !== "linux" || (await start(["sh", "-c", "unshare -rm true"], "/").finished).code !== 0;

async function checkInNamespace(t: Deno.TestContext, project: TempProject, table: Table, setUp = "true") {
  const script = `mkdir tmp && ${setUp} && TMPDIR=$PWD/tmp exec "$@" --format json`;
  const ran = await start(["unshare", "-rm", "sh", "-c", script, "-", ...CLI], project.root).finished;
  assert.ok(ran.stdout.startsWith("{"), ran.output);
  const { tests } = JSON.parse(ran.stdout);
  await checkVerdicts(t, { test: (name) => tests.find((test) => test.name === name) }, table);
}

const bind = (place: string) => sh(`place=${place}; mkdir -p "$place" && mount --bind {{repo_root}}/src "$place"`);

Deno.test("no removal crosses a mount", { ignore }, async (t) => {
  const table: Table = {
    in_scratch: [bind("a/src"), "error", /mounted at .*scratch\/a\/src/, "unmount it"],
    in_home: [bind("$HOME/src"), "error", "mounted at"],
    below_a_name_that_is_no_text: [bind("$(printf 'a\\377')/src"), "error", "mounted at"],
    in_a_cleanup_path: [`cleanup_paths = ["{{repo_root}}/out"]\n${bind("{{repo_root}}/out/src")}`, "error", "out/src"],
    above_a_cleanup_path: [`cleanup_paths = ["src/main.c"]\n${bind("src")}`, "error", "leads through the mount"],
    odd_names_are_still_removed: [sh("mkdir $(printf 'b\\377'); cd b*; touch f")],
  };
  using project = new TempProject({ "src/main.c": "precious", ...suite(QUICK, filesOf(table)) });
  await checkInNamespace(t, project, table);
  assert.equal(project.read("src/main.c"), "precious");
});

for (const mode of ["auto", "portable"]) {
  Deno.test(`evidence survives a full disk and a limit (${mode})`, { ignore }, async (t) => {
    const fill = "cat /dev/zero > fill";
    const table: Table = {
      an_attempt: [sh(`${fill}; shipit; true`), "prohibited", "shipit"],
      an_attempt_under_limits: [sh("ulimit -f 0; ulimit -n 12; shipit; true"), "prohibited"],
      long_output: [sh(`${fill}; seq 300000; echo ERROR`, `stdout.not_contains = "ERROR"`), "assertion", "ERROR"],
      the_next_test_is_not_charged: [sh("true")],
    };
    using project = new TempProject(
      suite(`safety.mode = "${mode}"\nsafety.prohibit = ["shipit"]\n${QUICK}`, filesOf(table)),
    );
    await checkInNamespace(t, project, table, "mount -t tmpfs -o size=1m tmpfs tmp");
  });
}
