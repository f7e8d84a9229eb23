import assert from "node:assert/strict";
import { UsageError } from "../base/errors.ts";
import { parseCommandLine } from "./arguments.ts";
import { RUN_COMMAND } from "./run_flags.ts";
import { readRunChoices } from "./run_options.ts";

const BAD_USAGE: [args: string[], ...says: string[]][] = [
  [["--inclde", "x"], "unknown option --inclde", "did you mean --include?"],
  [["-z"], "unknown option -z", "--help"],
  [["--include", "--list-tests"], "--include needs a value"],
  [["--config="], "--config needs a value"],
  [["--list-tests=yes"], "takes no value"],
  [["--commit-limit", "-1"], `expected a whole number of at least 0, got "-1"`],
  [["--log-verbosity", "quite"], `did you mean "quiet"?`],
  [["-qv"], "-q and -v are mutually exclusive"],
  [["-k", "push force"], `expected "and" or "or", but found "force"`],
  [["--shard", "0/2"], "I from 1 to N"],
  [["--seed", "1"], "add --shuffle"],
];

for (const [args, ...says] of BAD_USAGE) {
  Deno.test(`bad usage is refused, with a fix: ${args.join(" ")}`, () => {
    assert.throws(() => readRunChoices(parseCommandLine(RUN_COMMAND, args), "/"), (error) => {
      assert.ok(error instanceof UsageError && error.fix !== "");
      const said = `${error.message}\n${error.fix}`;
      for (const text of says) assert.ok(said.includes(text), said);
      return true;
    });
  });
}
