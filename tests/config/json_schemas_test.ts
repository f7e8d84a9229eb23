import assert from "node:assert/strict";
import { Ajv, type Options } from "npm:ajv@8.20.0";
import { configSchema } from "../../lib/config/schema.ts";
import { parseToml } from "../../lib/deps/toml.ts";
import { tomlTestSchema } from "../../lib/model/schema.ts";
import { jsonSchemas } from "../../schemas/generate.ts";

const stored = (name: string) => JSON.parse(Deno.readTextFileSync(new URL(`../../schemas/${name}`, import.meta.url)));
const current = jsonSchemas();
/** Compiling a schema takes far longer than using it, so its code is not optimized. */
const compile = (name: string, options: Options = {}) =>
  new Ajv({ ...options, code: { optimize: false } }).compile(stored(name));
const step = (fields: string) => `steps = [{ ${fields} }]`;
const command = (fields: string) => step(`argv = ["x"], ${fields}`);

const SAMPLES = {
  "config.schema.json": {
    zod: configSchema,
    good: [
      "",
      `suite = { issue_id = 666, workdir = "scratch", jobs = 2, redact = ['\\d+'] }\nenv.set.CI = "1"`,
      `targets.a = { cmd = ["x"], internal_state_request = { a = [1, { b = true }] } }`,
    ],
    bad: [
      "sute = {}",
      "suite.jobs = 0",
      "suite.commitLimit = 1",
      `suite.runner_cmd = []`,
      `lock.on_conflict = "wait"`,
      "targets.a = {}",
      `env.pass = ["A=1"]`,
    ],
  },
  "test.schema.json": {
    zod: tomlTestSchema(),
    good: [
      `steps = []\ncases.a = { x = [1] }\nstubs.git.rc = 1\nskip = "later"\ntargets = "all"`,
      command(`expect_rc = [1, 2], stdout = "a", stderr = { contains = ["a"], snapshot = true }, env.A = false`),
      command(`background = "a", ready = { path = "p", stdout.matches = "a" }`),
      command(`faults = ["disk"], after_fault = [{ file = "f", content = "a" }]`),
      step(`write = "f", content = "", mode = 0o755`),
      step(`called = "git", with = ["a"], times = 0`),
      step(`request = { a = { b = [1] } }, reply = 1`),
      step(`path_absent = "f", name = "gone"`),
    ],
    bad: [
      "",
      "steps = []\nmakes_comit = true",
      `steps = []\ncases."a b" = {}`,
      `steps = []\nstubs.git.rc = 256`,
      `steps = []\ncompare = "{{x}}"`,
      step(""),
      step("argv = []"),
      step(`argv = "git status"`),
      step(`write = "f"`),
      step(`write = "f", content = "", mode = 755`),
      command(`path_exists = "f"`),
      command(`expect_rc = "1"`),
      command(`expect_signal = "TERM"`),
      command(`stdout = ""`),
      command(`stdout.contain = "a"`),
      command(`faults = ["disk"], after_fault = [{ argv = ["x"], faults = ["disk"] }]`),
    ],
  },
};

Deno.test("the stored JSON Schemas are current", () => {
  for (const [name, schema] of Object.entries(current)) {
    const isCurrent = JSON.stringify(stored(name)) === JSON.stringify(schema);
    assert.ok(isCurrent, `schemas/${name} is out of date: run deno task schemas`);
  }
});

for (const [name, { zod, good, bad }] of Object.entries(SAMPLES)) {
  Deno.test(`${name} accepts and rejects as badguys does`, () => {
    const fits = compile(name, { allowUnionTypes: true });
    for (const toml of [...good, ...bad]) {
      const [data, isGood] = [parseToml(toml), good.includes(toml)];
      assert.deepEqual({ zod: zod.safeParse(data).success, ajv: fits(data) }, { zod: isGood, ajv: isGood }, toml);
    }
  });
}

Deno.test("the schema of a test takes a placeholder for a value of any type", () => {
  const fits = compile("test.schema.json");
  const samples = [
    command(`expect_rc = "{{rc}}", timeout_seconds = "{{ limit }}", actionable = "{{x}}", expect_signal = "SIG{{x}}"`),
    command(`expect_rc = [1, "{{rc}}"]`),
    step(`argv = "{{command}}"`),
    `stubs.git.rc = "{{rc}}"\nsteps = ["{{first}}"]`,
  ];
  for (const toml of samples) assert.ok(fits(parseToml(toml)), toml);
});

Deno.test("the schema of a set-up file takes its lists, and no steps", () => {
  const fits = compile("setup.schema.json", { allowUnionTypes: true });
  assert.ok(fits(parseToml(`env.A = "{{home}}"\nonce = [{ shell = "true" }]`)));
  assert.ok(!fits(parseToml(`steps = [{ shell = "true" }]`)));
});

Deno.test("every key has a description in schemas/descriptions.ts", () => {
  const lacking = new Set<string>();
  for (const schema of Object.values(current)) {
    const definitions = (schema.definitions ?? {}) as Record<string, { description?: string }>;
    JSON.stringify(schema, (name, value) => {
      const keys: Record<string, { description?: string; $ref?: string }> = name === "properties" ? value : {};
      for (const [key, { description, $ref }] of Object.entries(keys)) {
        if (!($ref ? definitions[$ref.split("/").at(-1)!].description : description)) lacking.add(key);
      }
      return value;
    });
  }
  assert.deepEqual([...lacking], []);
});
