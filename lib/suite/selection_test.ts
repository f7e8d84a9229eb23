import assert from "node:assert/strict";
import * as fc from "npm:fast-check@5.0.1";
import { Refusal } from "../base/errors.ts";
import { configSchema } from "../config/schema.ts";
import type { Project } from "../config/types.ts";
import type { Variant } from "../formats/variants.ts";
import { parseExpression } from "./expression.ts";
import { checkCommitLimit, type Narrowing, select } from "./selection.ts";

const SEEDED = { seed: 1, numRuns: 300 };

/** A variant from its path under the tests folder, such as `net/push[force]`. Its folders are tags. */
function variantAt(path: string, meta: Variant["meta"] = {}): Variant {
  const folders = path.split("/");
  const name = `test_${folders.pop()}`;
  const stem = name.split("[")[0];
  const file = ["/repo/tests", ...folders, `${stem}.toml`].join("/");
  return { name, stem, file, meta: { ...meta, tags: [...folders, ...meta.tags ?? []] } };
}

const SUITE = [
  variantAt("net/fetch", { tags: ["slow"] }),
  variantAt("net/push[force]"),
  variantAt("net/push[plain]"),
  variantAt("network/dns"),
  variantAt("guard", { isGuard: true }),
  variantAt("local", { tags: ["slow"] }),
];
const ALL = ["fetch", "push[force]", "push[plain]", "dns", "local"];

/** What a user asks for: narrowing, with -k and -m as typed, and the config. */
type Wish = Partial<Narrowing> & { k?: string; m?: string; config?: object };

function selected({ k, m, config = {}, ...more }: Wish, all = SUITE) {
  const project: Project = { repoRoot: "/repo", testsDir: "/repo/tests", config: configSchema.parse(config) };
  const keywords = k === undefined ? undefined : parseExpression(k, "-k");
  const tags = m === undefined ? undefined : parseExpression(m, "-m");
  const notes: string[] = [];
  const narrowing = { paths: [], targets: [], cwd: "/repo", keywords, tags, ...more };
  const selection = select(all, project, narrowing, (note) => notes.push(note));
  const names = [...selection.guards, ...selection.units].flat().map(({ name }) => name.replace("test_", ""));
  return { selection, names, notes: notes.join("\n") };
}

function assertRefused(action: () => unknown, ...says: string[]): void {
  assert.throws(action, (error) => {
    assert.ok(error instanceof Refusal);
    const said = `${error.message}\nfix: ${error.fix}`;
    for (const text of says) assert.ok(said.includes(text), said);
    return true;
  });
}

Deno.test("narrowing keeps the guard, and puts it first", () => {
  const selections: [Wish, string[]][] = [
    [{ paths: ["tests/net/"] }, ["fetch", "push[force]", "push[plain]"]],
    [{ paths: ["../test_local.toml", "."], cwd: "/repo/tests/network" }, ["dns", "local"]],
    [{ k: "PUSH and not (force or x)" }, ["push[plain]"]],
    [{ m: "net and not slow" }, ["push[force]", "push[plain]"]],
    [{ paths: ["net"], m: "slow", k: "fetch or local" }, ["fetch"]],
    [{ config: { filters: { exclude: ["test_push", "test_d?s"] } } }, ["fetch", "local"]],
  ];
  for (const [wish, names] of selections) assert.deepEqual(selected(wish).names, ["guard", ...names]);
});

Deno.test("a slip in narrowing is never a quiet pass", () => {
  assertRefused(() => selected({ k: "nope" }), "no tests selected");
  assertRefused(() => selected({ paths: ["test_local"] }), "use -k test_local");
  assert.match(selected({ m: "not slwo" }).notes, /no test has the tag "slwo"; did you mean "slow"\?/);
});

Deno.test("include applies first, then exclude, and a pattern that matches nothing is named", () => {
  const all = ["a1", "a2", "a22", "b", "c"].map((name) => variantAt(name));
  const filtered = (include: string[], exclude: string[]) =>
    selected({ config: { filters: { include, exclude } } }, all);
  assert.deepEqual(filtered(["test_a?", "test_c", "test_a1"], ["test_a1"]).names, ["a2", "c"]);
  assert.deepEqual(filtered(["test_a?", "*"], ["test_a1", "test_a*"]).names, ["b", "c"]);
  assertRefused(() => filtered(["test_a?", "tset_b"], []), `include "tset_b" matches no test`, `"test_b"?`);
  assert.match(filtered([], ["test_a2.toml"]).notes, /exclude "test_a2.toml" matches no test.*"test_a2"\?/);
  assertRefused(() => filtered([], ["*"]), "no tests selected");
});

Deno.test("the guard must survive the filters, unless the config says otherwise", () => {
  const filters = { include: ["test_local"] };
  assertRefused(() => selected({ config: { filters } }), "guard test not found: test_guard\nfix: ", "--include");
  assert.deepEqual(selected({ config: { filters, guard: { require_guard_test: false } } }).names, ["local"]);
  assertRefused(
    () => selected({ config: { guard: { guard_test_name: "test_gone" } } }),
    "guard test not found: test_gone\nfix: ",
  );
});

Deno.test("a target is selected by -k and by --target, and a misspelt one is refused", () => {
  const config = { targets: { mutable: { cmd: ["a"] }, pure: { cmd: ["b"] } } };
  const all = ["parity/open", "implementation/hidden"].flatMap((path) =>
    Object.keys(config.targets).map((name) => ({ ...variantAt(`${path}[${name}]`), target: { name } }) as Variant)
  );
  const names = (wish: Wish) => selected({ config, ...wish }, all).names;
  assert.deepEqual(names({ paths: ["parity/"] }), ["open[mutable]", "open[pure]"]);
  assert.deepEqual(names({ m: "implementation" }), ["hidden[mutable]", "hidden[pure]"]);
  assert.deepEqual(names({ k: "pure" }), ["open[pure]", "hidden[pure]"]);
  assert.deepEqual(names({ targets: ["pure"] }), ["open[pure]", "hidden[pure]"]);
  assertRefused(() => names({ targets: ["pur"] }), "no such target", `did you mean "pure"`);
});

Deno.test("the commit limit counts executions", () => {
  const committing = ["cases[x]", "cases[y]", "one"].map((name) => variantAt(name, { makesCommit: true }));
  const all = [variantAt("a"), ...committing];
  const { selection } = selected({}, all);
  checkCommitLimit(selection, 1, 3);
  assertRefused(() => checkCommitLimit(selection, 1, 2), "  test_cases[y]\n  test_one\nfix: ", "--commit-limit 3");
  assertRefused(() => checkCommitLimit(selected({ k: "one" }, all).selection, 2, 1), "test_one (2 times)");
});

Deno.test("a seed shuffles, and always in the same way", () => {
  const { names } = selected({ shuffleSeed: 1 });
  assert.notDeepEqual(names, ["guard", ...ALL]);
  assert.deepEqual(names.toSorted(), ["guard", ...ALL].sort());
  assert.deepEqual(selected({ shuffleSeed: 1 }).names, names);
});

Deno.test("the shards of any split hold every test exactly once, and each holds the guard", () => {
  const project: Project = { repoRoot: "/repo", testsDir: "/repo/tests", config: configSchema.parse({}) };
  const variant = (stem: string, name: string, meta: Variant["meta"]) => ({ stem, name, meta, file: `/${stem}.toml` });
  const shapes = fc.array(fc.record({ variants: fc.integer({ min: 1, max: 3 }), compare: fc.boolean() }));
  const property = fc.property(shapes, fc.integer({ min: 1, max: 12 }), (files, total) => {
    const tests = files.flatMap(({ variants, compare }, file) =>
      Array.from({ length: variants }, (_, index) => variant(`test_${file}`, `test_${file}[${index}]`, { compare }))
    );
    const all = [...tests, variant("test_guard", "test_guard", { isGuard: true })];
    const shards = Array.from({ length: total }, (_, index) => {
      const narrowing = { paths: [], targets: [], cwd: "/", shard: { index: index + 1, total }, shuffleSeed: index };
      const { guards, units } = select(all, project, narrowing, () => {});
      assert.deepEqual(guards.flat().map(({ name }) => name), ["test_guard"]);
      return units;
    });
    assert.deepEqual(shards.flat(2).map(({ name }) => name).sort(), tests.map(({ name }) => name).sort());
    const sizes = shards.map((units) => units.length);
    assert.ok(Math.max(...sizes) - Math.min(...sizes) <= 1);
  });
  fc.assert(property, SEEDED);
});
