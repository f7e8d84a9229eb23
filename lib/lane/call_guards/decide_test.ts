import assert from "node:assert/strict";
import { journalIn } from "../../model/protocol.ts";
import { ERRNO } from "../../process/libc.ts";
import { UnreadableMemory } from "../../process/linux/remote_memory.ts";
import { combineGuards } from "./decide.ts";

const guard = (name, decide) => ({ unjudged: `no verdict on ${name}`, holds: () => [{ name }], start: () => decide });
const call = (name) => ({ pid: Deno.pid, name, abi: "x86_64", args: new BigUint64Array(6) });
const throwing = (error) => () => {
  throw error;
};

Deno.test("a guard gets only its own calls, and the extension only what the guards let through", () => {
  const guards = [guard("mkdir", () => undefined), guard("link", () => ({ error: ERRNO.EPERM }))];
  const decide = combineGuards(guards, { laneDir: "/unused" }, {}, () => ({ returns: 0 }));

  assert.deepEqual(decide(call("link")), { error: ERRNO.EPERM });
  assert.deepEqual(decide(call("mkdir")), { returns: 0 });
  assert.equal(combineGuards(guards, { laneDir: "/unused" })(call("write")), undefined);
});

Deno.test("a call that cannot be judged is refused", { ignore: Deno.build.os !== "linux" }, () => {
  const laneDir = Deno.makeTempDirSync();
  const guards = [guard("mkdir", throwing(Error("oops"))), guard("link", throwing(new UnreadableMemory(ERRNO.EFAULT)))];
  const decide = combineGuards(guards, { laneDir }, {}, throwing(Error("oops")));

  try {
    assert.deepEqual(decide(call("link")), { error: ERRNO.EFAULT });
    assert.deepEqual(decide(call("mkdir")), { error: ERRNO.EPERM });
    assert.deepEqual(decide(call("write")), { error: ERRNO.EPERM });

    const journal = Deno.readTextFileSync(journalIn(laneDir));
    assert.match(journal, /no verdict on mkdir/);
    assert.doesNotMatch(journal, /no verdict on link/);
  } finally {
    Deno.removeSync(laneDir, { recursive: true });
  }
  assert.deepEqual(decide(call("mkdir")), { error: ERRNO.EPERM }, "also when the journal cannot be written");
});
