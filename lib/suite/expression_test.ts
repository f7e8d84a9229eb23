import assert from "node:assert/strict";
import * as fc from "npm:fast-check@5.0.1";
import { UsageError } from "../base/errors.ts";
import { parseExpression } from "./expression.ts";

const SEEDED = { seed: 1, numRuns: 300 };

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
