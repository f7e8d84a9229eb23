import assert from "node:assert/strict";
import { describeFindings } from "./report.ts";

Deno.test("exit code 0 is remarked on, unless it came of ending the command", () => {
  const lastLine = (kind) =>
    describeFindings({ exitCode: 0, problems: [{ kind, summary: "x" }], notes: [] }, (_, text) => text).split("\n").at(
      -1,
    );
  assert.equal(lastLine("leak"), "badguys: 1 problem, though the command exited 0");
  assert.equal(lastLine("timeout"), "badguys: 1 problem");
});
