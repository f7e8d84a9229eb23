import assert from "node:assert/strict";
import { QUICK } from "../support/cases.ts";
import { CLI, start, suite, TempProject } from "../support/project.ts";
import { checkVerdicts, filesOf, sh, type Table } from "../support/tables.ts";

const prints = (script: string, text: string, more = "") => sh(script, `stdout.equals = "${text}\\n"\n${more}`);
const COMMIT = "git commit -q --allow-empty -m x; git log --format=%an";

const TABLE: Table = {
  the_umask_is_fixed: [prints("umask", "0022")],
  no_signal_is_ignored: [sh("kill -USR1 $$", `expect_signal = "SIGUSR1"`)],
  no_descriptor_is_inherited: [sh("! (true <&7) 2>/dev/null")],
  a_program_sees_its_name: [`[[steps]]\nargv = ["sh"]\nstdin = "echo $0"\nstdout.equals = "sh\\n"`],
  so_does_a_script: [
    `${
      sh(`printf '#!/bin/sh\\necho $0' > tool; chmod +x tool`)
    }[[steps]]\nargv = ["./tool"]\nstdout.equals = "./tool\\n"`,
  ],
  a_bad_script_is_no_exit_code: [
    `${sh(`printf '#!/no/such' > tool; chmod +x tool`)}[[steps]]\nargv = ["./tool"]\nexpect_rc = [126, 127]`,
    "spawn_error",
  ],
  a_socket_fits: [sh("path=$XDG_RUNTIME_DIR/mytool/control.sock; [ $((${#path} - ${#BASE} + 56)) -lt 104 ]")],
  a_tool_may_move_home_where_xdg_is_unset: [
    sh(
      "mkdir -p .config/git; printf '[a]\\nb=1' > .config/git/config; HOME=$PWD git config a.b",
      "env.XDG_CONFIG_HOME = false",
    ),
  ],
  a_shell_step_may_move_home: [
    `[[steps]]\nshell = "mkdir -p .config/git; git config -f .config/git/config a.b 1; HOME=$PWD git config a.b"`,
  ],
  any_program_finds_the_xdg_folders: [sh(`test "$(printenv XDG_STATE_HOME)" = "$HOME/.local/state"`)],
  they_follow_a_steps_home: [prints("printenv XDG_CACHE_HOME", "/h/.cache", `env.HOME = "/h"`)],
  and_a_tests_home: [`env.HOME = "/h"\n${prints("printenv XDG_DATA_HOME", "/h/.local/share")}`],
  unless_they_are_set: [`env.XDG_DATA_HOME = "/d"\n${prints("printenv XDG_DATA_HOME", "/d", `env.HOME = "/h"`)}`],
  they_stay_without_a_home: [sh(`test "$XDG_CACHE_HOME" = "{{home}}/.cache"`, "env.HOME = false")],
  and_keep_out_of_the_real_one: [
    sh(`test "$XDG_CACHE_HOME" = "{{home}}/.cache"`, `env.HOME = "${Deno.env.get("HOME")}"`),
  ],
  a_command_line_may_read_lc_all: [prints("echo $LC_ALL", "C", `env.LANG = "C"`)],
  a_tool_may_set_its_locale: [prints("printf é | LANG=C wc -m | tr -d ' '", "2")],
  git_has_an_address_without_its_system_file: [
    sh("GIT_CONFIG_NOSYSTEM=1 git -c user.name=me var GIT_AUTHOR_IDENT", `stdout.contains = "me <badguys@"`),
  ],
  a_name_may_be_longer_than_its_path: [
    `[[steps]]\nargv = ["${"../".repeat(30)}bin/sh"]\nstdin = "echo $0"\nstdout.contains = "../bin/sh"`,
  ],
  a_test_may_set_its_locale: [prints("printf é | wc -m | tr -d ' '", "2", `env.LANG = "C"`)],
  and_its_git_settings: [
    prints(`git init -q; git config user.name me; git config gc.auto 5; ${COMMIT}; git config gc.auto`, "me\\n5"),
  ],
  git_has_an_identity_otherwise: [prints(`git init -q; ${COMMIT}`, "badguys")],
  git_trusts_the_top_of_the_work_tree: [
    sh(`test "$(git config safe.directory)" = "$(git -C '{{repo_root}}' rev-parse --show-toplevel)"`),
  ],
  ...Deno.build.os === "linux" && { any_signal_ends_a_command: [sh("kill -35 $$"), "assertion", "killed by SIG35"] },
};

for (const mode of ["auto", "portable"]) {
  Deno.test(`neither the caller nor badguys overrules a test (${mode})`, async (t) => {
    using project = new TempProject();
    const config = `safety.mode = "${mode}"\nenv.set.BASE = "${project.root}"\n${QUICK}`;
    const files = suite(config, filesOf(TABLE));
    project.write(Object.fromEntries(Object.entries(files).map(([path, text]) => [`package/${path}`, text])));
    await project.commitAll();

    const caller = ["sh", "-c", `umask 077; trap '' USR1; exec "$@" 7</dev/null`, "-"];
    const env = { TMPDIR: project.root };
    const ran = await start([...caller, ...CLI, "--format", "json"], project.path("package"), { env }).finished;
    const { tests, error } = JSON.parse(ran.stdout);
    assert.equal(error, undefined);
    await checkVerdicts(t, { test: (name) => tests.find((test) => test.name === name) }, TABLE);
  });
}
