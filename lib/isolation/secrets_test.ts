import assert from "node:assert/strict";
import { Secrets } from "./secrets.ts";

function secretsOf(values: Record<string, string>): Secrets {
  for (const [name, value] of Object.entries(values)) Deno.env.set(name, value);
  try {
    return new Secrets(Object.keys(values));
  } finally {
    for (const name of Object.keys(values)) Deno.env.delete(name);
  }
}

const here = secretsOf({ DECOY_CI: "true", DECOY_USER: "runner", DECOY_TOKEN: "swordfish" });
const there = secretsOf({ DECOY_CI: "", DECOY_USER: "alice", DECOY_TOKEN: "t0ps3cret" });

Deno.test("constant output that was stored on one machine matches on another", () => {
  const output = "ok: true; the runner reads ${DECOY_CI}";
  assert.equal(here.restate(there.hideInOutput(output)), here.hideInOutput(output));
  assert.equal(there.restate(here.hideInOutput(output)), there.hideInOutput(output));
});

Deno.test("a secret is never stored, and a stored name stands for this machine's value", () => {
  assert.equal(here.hideInOutput("runner:swordfish"), "runner:${DECOY_TOKEN}");
  assert.equal(there.restate("${DECOY_USER}:${DECOY_TOKEN}"), there.hideInOutput("alice:t0ps3cret"));
});

Deno.test("a name that the tool failed to expand does not pass for the value", () => {
  assert.notEqual(here.hideInOutput("${DECOY_TOKEN}"), here.restate("${DECOY_TOKEN}"));
});
