import assert from "node:assert/strict";
import * as fc from "npm:fast-check@5.0.1";
import { matchRules, meaningsOf, parseRule } from "./rules.ts";

const SEEDED = { seed: 3, numRuns: 300 };
const word = fc.stringMatching(/^[a-e]{1,3}$/);
const words = fc.array(word, { minLength: 1, maxLength: 3 });
const flag = fc.stringMatching(/^--[a-e]{1,3}$/);
const anything = fc.array(fc.oneof(word, flag, fc.constantFrom("--", "-", "", "-x"), fc.string()), { maxLength: 6 });
/** Flags that no rule here names, in each way of giving one a value. */
const noise = fc.array(fc.oneof(fc.constant(["-Z"]), word.map((w) => ["-Z", w]), word.map((w) => [`--zz=${w}`])), {
  maxLength: 2,
}).map((flags) => flags.flat());

function matches(args: readonly string[], rule: string, ...exceptions: string[]): boolean {
  return matchRules(args, meaningsOf(rule), exceptions.map(parseRule)) !== undefined;
}

Deno.test("a rule matches its own words, whatever follows", () => {
  fc.assert(fc.property(words, anything, (own, rest) => matches([...own, ...rest], `tool ${own.join(" ")}`)), SEEDED);
});

Deno.test("a rule matches wherever its flag and other flags stand", () => {
  const spaced = fc.array(fc.tuple(noise, word), { minLength: 1, maxLength: 3 });
  fc.assert(
    fc.property(spaced, flag, fc.nat(), (parts, own, place) => {
      const groups = parts.map(([flags, word]) => [...flags, word]);
      const args = groups.toSpliced(place % (groups.length + 1), 0, [own]).flat();
      const rule = `tool ${parts.map(([, word]) => word).join(" ")} ${own}`;
      return matches(args, rule) && !matches(groups.flat(), rule);
    }),
    SEEDED,
  );
});

Deno.test("a mention under another subcommand, or inside one argument, is no match", () => {
  fc.assert(
    fc.property(words, anything, (own, rest) => {
      const rule = `tool ${own.join(" ")} --force`;
      return !matches(["other", ...own, "--force", ...rest], rule) &&
        !matches(["-m", `${own.join(" ")} --force`], rule);
    }),
    SEEDED,
  );
});

Deno.test("an exception frees its own words, and never turns a command into a match", () => {
  fc.assert(
    fc.property(words, word, anything, (own, more, rest) => {
      const rule = `tool ${own.join(" ")}`;
      const exception = `${rule} ${more}`;
      assert.ok(!matches([...own, more, ...rest], rule, exception));
      assert.ok(matches([...own, "other", more, ...rest], rule, exception));
      assert.ok(matches([...own, "-Z", more, "other"], rule, exception), "it may be the flag's value");
      assert.ok(matches(rest, rule) || !matches(rest, rule, exception));
    }),
    SEEDED,
  );
});

Deno.test("examples", () => {
  const examples: [rule: string, args: string, isMatch: boolean, exception?: string][] = [
    ["git push --force", "-C x push origin --force", true],
    ["git push --force", "push --force=yes", true],
    ["git push --force", "push --force-with-lease", false],
    ["git push --force", "push -- --force", false],
    ["git push -f", "push -uf origin", true],
    ["rm -rf", "-f -r x", true],
    ["cargo publish", "+nightly publish", true],
    ["kubectl --context prod", "get pods --context prod", true],
    ["kubectl --context prod", "get pods --context=prod", true],
    ["kubectl --context prod", "get pods --context test", false],
    ["kubectl --context=prod", "get --context prod", true],
    ["terraform apply", "app", false],
    ["gt sling", "sli x", true],
    ["gt start", "status", false],
    ["gt up", "up", true, "gt upgrade"],
  ];
  for (const [rule, args, isMatch, exception] of examples) {
    assert.equal(matches(args.split(" "), rule, ...exception ? [exception] : []), isMatch, `${rule}: ${args}`);
  }
});
