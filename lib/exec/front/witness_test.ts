import assert from "node:assert/strict";
import { ownChildren } from "../../pool/spawn.ts";
import { isStopped } from "../posix.ts";
import { Witness } from "./witness.ts";

Deno.test("the witness misses no Ctrl-Z, however soon it is asked, and answers even if it was stopped", async () => {
  await using witness = new Witness(["SIGTSTP"]);
  const pid = [...ownChildren].at(-1)!;
  assert.equal(await witness.saw("SIGTSTP"), false);

  for (let round = 0; round < 200; round++) {
    Deno.kill(pid, "SIGTSTP");
    assert.ok(await witness.saw("SIGTSTP"), `round ${round}`);
  }

  Deno.kill(pid, "SIGSTOP");
  while (!isStopped(pid)) await new Promise((resolve) => setTimeout(resolve, 5));
  assert.equal(await witness.saw("SIGTSTP"), false);
});
