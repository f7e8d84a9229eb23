import assert from "node:assert/strict";
import type { RunSetup } from "../model/job.ts";
import { maskPlaces } from "./masking.ts";

Deno.test("the repo's path is masked, but not as part of another", () => {
  const host = { setup: { repoRoot: "/app", runId: "20260101_1" } as RunSetup, laneDir: "/tmp/r/lane1" };
  assert.equal(
    maskPlaces("/app/a -I/app file:///app. /app2 /usr/app /tmp/r/t1/scratch/f", host, "/tmp/r/t1"),
    "<repo>/a -I<repo> file://<repo>. /app2 /usr/app <scratch>/f",
  );
  assert.equal(maskPlaces("CEILING=/tmp/r /tmp/r/lane1/x", host, "/tmp/r/t1"), "CEILING=<run> <lane>/x");
});
