import assert from "node:assert/strict";
import { cpSync } from "node:fs";
import { sabotage } from "../examples/copy.ts";
import { assertExit, assertFailed, assertHas } from "../support/assertions.ts";
import type { TempProject } from "../support/project.ts";
import { copyOfSuite } from "./support.ts";

const CONFIG = ["--config", "suites/game/config.toml", "-j", "1"];
const ENGINES = ["mutable", "pure"] as const;

const PLAN = {
  parity: [
    "scheduled_transmission_spawns_after_interval",
    "siphon_delays_scheduled_spawn",
    "calm_program_disables_scheduled_tasks",
  ],
  implementation: [
    "initial_interval_depends_on_stage",
    "siphon_permanently_reduces_interval",
    "interval_reduction_persists_through_stages",
    "siphon_adds_temporary_delay",
    "transmission_spawns_observable_via_moves",
    "siphon_spawned_enemy_flag_in_observation",
    "scheduled_spawned_enemy_flag",
    "death_from_siphon_enemy_gives_large_negative_reward",
    "scheduled_enemy_kill_gives_no_reward",
    "block_count_matches_stage",
    "exit_position_is_corner",
    "data_siphons_in_other_two_corners",
    "question_block_contents_consistent",
  ],
};

/** The interval may fall to 3, which takes a longer game than any parity test plays. */
const HIDDEN_BUGS = {
  mutable: ["game.ts", "SHORTEST_INTERVAL = 4", "SHORTEST_INTERVAL = 3"],
  pure: ["world.ts", "(stage + siphons), 4)", "(stage + siphons), 3)"],
};

/** Adds a target `broken_ENGINE`: a copy of that engine with one bug. */
function addBrokenEngine(project: TempProject, engine: string, [file, from, to]: string[]) {
  const folder = `suites/game/engines/broken_${engine}`;
  cpSync(project.path(`suites/game/engines/${engine}`), project.path(folder), { recursive: true });
  sabotage(project, `${folder}/${file}`, from, to);

  const config = project.read(CONFIG[1]);
  const table = config.match(new RegExp(`\\[targets\\.${engine}\\]\\n(?:.+\\n)+`))![0];
  project.write({ [CONFIG[1]]: `${config}\n${table.replaceAll(engine, `broken_${engine}`)}` });
}

// A run of the whole suite is costly, so the sound engines and the broken ones share one.
Deno.test("the whole game suite", async (t) => {
  using project = copyOfSuite("game");
  for (const engine of ENGINES) addBrokenEngine(project, engine, HIDDEN_BUGS[engine]);
  const ran = await project.run(CONFIG);

  await t.step("passes on both engines", () => {
    assertHas(ran.stdout, /\ntarget +passed +failed +skipped\nmutable +(\d+) +0 +0\npure +\1 +0 +0\n/);
    for (const [folder, names] of Object.entries(PLAN)) {
      for (const name of names) {
        assert.ok(project.has(`suites/game/tests/${folder}/test_${name}.ts`), name);
        assertHas(ran.stdout, ...ENGINES.map((engine) => `--- PASS: test_${name}[${engine}]`));
      }
    }
  });

  for (const engine of ENGINES) {
    await t.step(`catches a hidden bug in the ${engine} engine by implementation tests alone`, () => {
      const results = ran.stdout.split(/^--- /m).filter((text) => text.split(" ")[1]?.includes(`[broken_${engine}]`));
      const failed = results.filter((text) => !text.startsWith("PASS"));
      assert.deepEqual(failed.map((text) => text.split(" (")[0]).sort(), [
        `FAIL: test_initial_interval_depends_on_stage[broken_${engine}]`,
        `FAIL: test_siphon_permanently_reduces_interval[broken_${engine}]`,
      ]);
      for (const text of failed) assert.deepEqual(text.match(/(?<=^ {4})(?!file|log|rerun)\w+(?=:)/gm), ["assertion"]);
    });
  }

  await t.step("is narrowed by paths, -m, -k and --target as in pytest", async () => {
    const list = async (...args: string[]) => {
      const listing = await project.run([...CONFIG, "--list-tests", ...args]);
      assertExit(listing, 0);
      return listing.stdout.trim().split("\n");
    };
    const all = ran.stdout.match(/(?<=^--- PASS: )\w+\[mutable]\S*/gm)!;
    const hidden = all.filter((name) => project.has(`suites/game/tests/implementation/${name.split("[")[0]}.ts`));
    const open = all.filter((name) => !hidden.includes(name));
    assert.deepEqual(await list("suites/game/tests/implementation", "-k", "not pure and not broken"), hidden);
    assert.deepEqual(await list("-m", "not implementation", "--target", "mutable"), open);
  });
});

/** Reaching the exit gives 6, not 5: no test expects that number, so only the comparison can tell. */
const VISIBLE_BUGS = {
  mutable: ["game.ts", "this.reward += 5;", "this.reward += 6;"],
  pure: ["rules.ts", "world.stage + 1), 5]", "world.stage + 1), 6]"],
};

Deno.test("a visible bug in either engine fails as parity, with the first differing field", async () => {
  using project = copyOfSuite("game");
  for (const engine of ENGINES) addBrokenEngine(project, engine, VISIBLE_BUGS[engine]);
  const targets = ["mutable", "broken_mutable", "broken_pure"].flatMap((name) => ["--target", name]);
  const report = await project.report([...CONFIG, ...targets, "parity/test_random_play.ts", "-k", "seed_1"]);

  assert.equal(report.code, 1);
  for (const engine of ENGINES) {
    assertFailed(
      report.test(`test_random_play[broken_${engine}][seed_1]`),
      "parity",
      `broken_${engine} differs from mutable, first in reply.reward at request `,
      /at request \d+ \{"action":"step"/,
      `reply.reward = 6 (broken_${engine})`,
      "reply.reward = 5 (mutable)",
    );
  }
});
