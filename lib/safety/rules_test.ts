import assert from "node:assert/strict";
import * as fc from "npm:fast-check@5.0.1";
import { matchRules, meaningsOf, parseException } from "./rules.ts";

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
  return matchRules(args, meaningsOf(rule), exceptions.map(parseException)) !== undefined;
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
    ["kubectl -n prod", "get -nprod", true],
    ["kubectl -n prod", "get -An prod", true],
    ["kubectl -n prod", "get -nprod2 --run prod", false],
    ["helm install -f", "install -fvalues.yaml", true],
    ["ship deploy", "deploy --env staging", false, "ship deploy --env staging"],
    ["ship deploy", "--env=staging deploy x", false, "ship deploy --env staging"],
    ["ship deploy", "deploy --env staging", false, "ship deploy --env=staging"],
    ["ship deploy", "deploy", true, "ship deploy --env staging"],
    ["ship deploy", "deploy staging --env prod", true, "ship deploy --env staging"],
    ["ship deploy", "deploy --env=staging --env prod", true, "ship deploy --env=staging"],
    ["ship deploy", "deploy -e staging -eprod", true, "ship deploy -e staging"],
    ["ship deploy", "deploy x --dry-run", false, "ship deploy --dry-run"],
    ["ship deploy", "deploy --dry-run --dry-run=false", true, "ship deploy --dry-run"],
    ["ship deploy", "deploy --dry-run --no-dry-run", true, "ship deploy --dry-run"],
    ["ship deploy", "deploy --no-push --push", true, "ship deploy --no-push"],
    ["terraform apply", "app", false],
    ["gt sling", "sli x", true],
    ["gt start", "status", false],
    ["gt up", "up", true, "gt upgrade"],
  ];
  for (const [rule, args, isMatch, exception] of examples) {
    assert.equal(matches(args.split(" "), rule, ...exception ? [exception] : []), isMatch, `${rule}: ${args}`);
  }
});
