import assert from "node:assert/strict";
import * as fc from "npm:fast-check@5.0.1";
import { expandPlaceholders } from "./placeholders.ts";

const SEEDED = { seed: 1, numRuns: 300 };

Deno.test("the escape makes any text literal, and a value is never expanded again", () => {
  const text = fc.array(fc.constantFrom("{", "}", "{{", "}}", "x", " ", "$&", "\\")).map((parts) => parts.join(""));
  const property = fc.property(text, (literal) => {
    const expand = (template: string) => expandPlaceholders(template, { x: literal }, { label: "test" });
    assert.equal(expand(literal.replaceAll("{{", "{{{{")), literal);
    assert.equal(expand("<{{x}}>"), `<${literal}>`);
  });
  fc.assert(property, SEEDED);
});
