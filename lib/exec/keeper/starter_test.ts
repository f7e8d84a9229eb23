import assert from "node:assert/strict";
import { PERMISSIONS } from "../../base/locate.ts";

// In a process of its own, since a start changes how signals are handled.
Deno.test("a start that throws still answers, so the keeper does not wait for ever", async () => {
  const program = `import { serveStartRequest } from ${JSON.stringify(import.meta.resolve("./starter.ts"))};
    const cell = new Int32Array(1);
    try {
      serveStartRequest({ type: "start", path: "/bin/true", argv: null, ignoredSignals: [], cell });
    } catch (error) {
      console.log(error.name, Math.sign(cell[0]));
    }`;
  const args = ["run", ...PERMISSIONS, `data:text/javascript,${encodeURIComponent(program)}`];
  const { stdout } = await new Deno.Command(Deno.execPath(), { args, env: { NO_COLOR: "1" } }).output();
  assert.equal(new TextDecoder().decode(stdout), "TypeError -1\n");
});
