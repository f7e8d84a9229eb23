import assert from "node:assert/strict";
import * as fc from "npm:fast-check@5.0.1";
import { UsageError } from "../../lib/base/errors.ts";
import { configSchema } from "../../lib/config/schema.ts";
import type { Project } from "../../lib/config/types.ts";
import { expandPlaceholders } from "../../lib/formats/placeholders.ts";
import type { Variant } from "../../lib/formats/variants.ts";
import { parseExpression } from "../../lib/suite/expression.ts";
import { select } from "../../lib/suite/selection.ts";

const SEEDED = { seed: 1, numRuns: 300 };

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

Deno.test("an expression is refused or means what the same one means in JavaScript", () => {
  const script: Record<string, string> = { yes: "true", no: "false", and: "&&", or: "||", not: "!" };
  const { expression } = fc.letrec<{ expression: string }>((tie) => ({
    expression: fc.oneof(
      { maxDepth: 5 },
      fc.constantFrom("yes", "no"),
      tie("expression").map((inner) => `not ${inner}`),
      tie("expression").map((inner) => `(${inner})`),
      fc.tuple(tie("expression"), fc.constantFrom("and", "or"), tie("expression")).map((parts) => parts.join(" ")),
    ),
  }));
  fc.assert(
    fc.property(expression, (text) => {
      const expected = new Function(`return ${text.replace(/\w+/g, (word) => script[word])}`)();
      assert.equal(parseExpression(text, "-k").holds((word) => word === "yes"), expected);
    }),
    SEEDED,
  );
  for (const text of ["a and", "or a", "(a", "a)", "()", "not", "(".repeat(50_000), `${"not ".repeat(20_000)}a`]) {
    assert.throws(() => parseExpression(text, "-k"), UsageError);
  }
});

Deno.test("the escape makes any text literal, and a value is never expanded again", () => {
  const text = fc.array(fc.constantFrom("{", "}", "{{", "}}", "x", " ", "$&", "\\")).map((parts) => parts.join(""));
  const property = fc.property(text, (literal) => {
    const expand = (template: string) => expandPlaceholders(template, { x: literal }, { label: "test" });
    assert.equal(expand(literal.replaceAll("{{", "{{{{")), literal);
    assert.equal(expand("<{{x}}>"), `<${literal}>`);
  });
  fc.assert(property, SEEDED);
});
