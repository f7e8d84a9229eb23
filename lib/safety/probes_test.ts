import assert from "node:assert/strict";
import { gastownRig } from "./gastown.ts";
import { type AgentProbe, assertNoAgent } from "./probes.ts";
import { SafeRunner } from "./safe_runner.ts";

async function probe(status: string, rest: Partial<AgentProbe> = {}): Promise<void> {
  using runner = new SafeRunner();
  await assertNoAgent(runner, { status: ["sh", "-c", status], stop: ["true"], waitSeconds: 0, ...rest });
}

const where = { live: true };

Deno.test("a probe passes when it lists no agent", async () => {
  await assert.doesNotReject(probe("echo; echo ' '"));
  await assert.doesNotReject(probe("echo '[]'", { where }));
  await assert.doesNotReject(probe(`echo '[{"live":false}]'`, { where }));
  await assert.doesNotReject(probe(`echo '[{"state":{"live":false}}]'`, { where: { state: where } }));
});

Deno.test("a probe names the agents, and says when they did not stop", async () => {
  await assert.rejects(probe("echo nux; echo; echo slit"), /2 agents.*STILL RUNNING after 0s.*nux, slit/s);
  await assert.rejects(probe(`echo '[{"live":true,"n":7},{"live":false}]'`, { where }), /1 agent .*7/s);
  await assert.rejects(probe("echo nux", { stop: ["false"] }), /`false` failed.*STILL RUNNING/s);
  await assert.rejects(probe("echo nux", { stop: ["no-such-decoy"] }), /may be STILL RUNNING/);
});

Deno.test("a status that cannot be trusted is a failure, never none", async () => {
  const untrusted: [string, Partial<AgentProbe>?][] = [
    ["exit 1"],
    ["kill -9 $$"],
    ["echo '[]'; echo warning >&2"],
    [`echo '[{"live":'`],
    [`echo '{"agents":[]}'`],
    ["true", { where }],
    [`echo '[{"alive":true}]'`, { where }],
    [`echo '[{"live":"true"}]'`, { where }],
    [`echo '[{"state":{"alive":true}}]'`, { where: { state: where } }],
    [`echo '[{"state":[]}]'`, { where: { state: where } }],
    ["true", { status: ["no-such-decoy"] }],
  ];
  for (const [status, rest] of untrusted) await assert.rejects(probe(status, rest), /cannot tell/, status);
});

Deno.test("gastownRig discards work only in a rig that the test made", () => {
  assert.deepEqual(gastownRig("a").stop, ["gt", "rig", "stop", "a"]);
  assert.deepEqual(gastownRig("a", { madeByTest: true }).stop, ["gt", "rig", "stop", "a", "--nuclear"]);
});

Deno.test("gastownRig takes only the name of a rig", () => {
  for (const name of ["", "--all", "a b", undefined]) assert.throws(() => gastownRig(name!), /not the name of a rig/);
});
