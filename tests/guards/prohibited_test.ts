import assert from "node:assert/strict";
import { assertExit, assertFailed, assertPassed } from "../support/assertions.ts";
import { suite, TempProject, tsTest } from "../support/project.ts";
import { type Route, routes } from "./routes.ts";
import { commandTest, configFor, hasPrograms, pathOf, shellTest, testInBothModes } from "./support.ts";

const RULES = `presets = []\nprohibit = ["decoy launch", "decoy-job.sh", "absent-decoy"]`;

function fileOf(name: string, { shell, argv, code = "", top }: Route): [string, string] {
  const toml = argv ? commandTest(argv) : shell && shellTest(`true; ${shell}; true`);
  const [file, text] = toml
    ? [`test_${name}.toml`, toml]
    : Object.entries(tsTest(`test_${name}`, `async run(ctx) { ${code}\n return []; }`, top))[0];
  return [file, text.replace(/\bID\b/g, name)];
}

function projectWithDecoy(): TempProject {
  const project = new TempProject({ "ran/.keep": "" });
  const script = `#!/bin/sh\nfor last; do :; done\n: >"${project.root}/ran/$last"\n`;
  project.write({ "bin/decoy": script, "bin/decoy-job.sh": script });
  Deno.symlinkSync("bin/decoy", project.path("alias"));
  Deno.linkSync(project.path("bin/decoy"), project.path("twin"));
  return project;
}

testInBothModes("a prohibited command never runs, and fails its test", async (mode, t) => {
  using project = projectWithDecoy();
  const all = Object.entries(routes(project.root));
  const isPossible = ({ needs }: Route) => !needs || hasPrograms(needs);
  const files = all.filter(([, route]) => isPossible(route)).map(([name, route]) => fileOf(name, route));
  project.write(suite(configFor(mode, RULES), Object.fromEntries(files)));
  const report = await project.report([], { env: pathOf(project) });
  assertExit(report, 1);
  assert.equal(report.output.includes("portable mode"), mode === "portable", report.stderr);
  for (const [name, route] of all) {
    const isBlindSpot = Boolean(route.evadesAll || (mode === "portable" && route.evadesShims));
    await t.step({
      name: isBlindSpot ? `${name} is a blind spot` : name,
      ignore: !isPossible(route),
      fn() {
        assert.equal(project.has(`ran/${name}`), isBlindSpot);
        if (isBlindSpot) assertPassed(report.test(`test_${name}`));
        else assertFailed(report.test(`test_${name}`), "prohibited", name, "safety.prohibit");
      },
    });
  }
});

testInBothModes("the guard names the parents, and lets harmless commands run", async (mode, t) => {
  using project = projectWithDecoy();
  const stub = `[stubs.decoy]\nstdout = "from the stub"`;
  const harmless = {
    "other_subcommand": shellTest("true; decoy list listed"),
    "exception": shellTest("true; decoy launch nothing excepted"),
    "mention": shellTest(`echo decoy launch; decoy note -m "decoy launch" noted`, `stdout = "decoy launch"`),
    "lookup": shellTest("command -v decoy && command -v absent-decoy"),
    "absent_is_not_found": shellTest("true; absent-decoy version", "expect_rc = 127"),
    "shims_twice_on_path": shellTest(`PATH="$(dirname "$(command -v absent-decoy)")/.:$PATH"; decoy list twice`),
    "stub": shellTest("true; env decoy launch stubbed", `stdout = "from the stub"`, stub),
    "gt_rig_list": commandTest(["gt", "rig", "list"], `stdout = "fake gt"`),
    "gt_rig_list_below": shellTest("true; gt rig list", `stdout = "fake gt"`),
    "echo_gt_rig_start": commandTest(["echo", "gt", "rig", "start"]),
  };
  const rules = `prohibit = ["decoy launch", "absent-decoy"]\nallow = ["decoy launch nothing", "absent-decoy version"]`;
  project.write({
    "bin/gt": "#!/bin/sh\necho fake gt\n",
    "bin/outer": "#!/bin/sh\ninner one\ntrue\n",
    "bin/inner": "#!/bin/sh\ndecoy launch chain 2>/dev/null\ntrue\n",
    ...suite(configFor(mode, rules), {
      ...Object.fromEntries(Object.entries(harmless).map(([name, text]) => [`test_${name}.toml`, text])),
      "test_chain.toml": commandTest(["outer"]),
      "test_preset.toml": shellTest("true; gt rig start x; true"),
      "test_beside_stub.toml": commandTest([project.path("bin/decoy"), "launch", "beside"], "", stub),
      "test_needs_absent.toml": commandTest(["false"], "", `requires_commands = ["sh", "absent-decoy"]`),
      // Last, so that no lane has to replace its own.
      ...tsTest(
        "test_z_lost_lane",
        `run() { new Deno.Command("sh", { args: ["-c", "true; decoy launch lost"] }).outputSync(); Deno.exit(0); }`,
      ),
    }),
  });
  const report = await project.report([], { env: pathOf(project) });
  for (const name of Object.keys(harmless)) await t.step(name, () => assertPassed(report.test(`test_${name}`)));
  const chain = /started by pid \d+: .*inner one\n.*started by pid \d+: .*outer\n.*started by the test/;
  assertFailed(report.test("test_chain"), "prohibited", chain);
  assertFailed(report.test("test_preset"), "prohibited", `rule "gt rig start" (preset gastown)`);
  assertFailed(report.test("test_beside_stub"), "prohibited");
  assertFailed(report.test("test_z_lost_lane"), ["error", "prohibited"], "decoy launch lost");
  assert.equal(report.test("test_needs_absent").skip_reason, "absent-decoy not found on PATH");
  const markers = [...Deno.readDirSync(project.path("ran"))].map(({ name }) => name).sort();
  assert.deepEqual(markers, [".keep", "excepted", "listed", "noted", "twice"]);
});
