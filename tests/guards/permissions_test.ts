import assert from "node:assert/strict";
import { assertPassed, eventually } from "../support/assertions.ts";
import { start, suite, TempProject, tsTest } from "../support/project.ts";
import { configFor, testInBothModes } from "./support.ts";

/** The self-tests have no network permission either, so the server is a process of its own. It notes each connection. */
const SERVER = `
  const listener = Deno.listen({ hostname: "127.0.0.1", port: 0 });
  Deno.writeTextFileSync("draft", String(listener.addr.port));
  Deno.renameSync("draft", "port");
  for await (const connection of listener) {
    Deno.writeTextFileSync("connected", "");
    connection.close();
  }`;

testInBothModes("test code has neither FFI nor network", async (mode, t) => {
  using project = new TempProject({ "server.js": SERVER });
  const flags = ["--no-config", "--allow-net=127.0.0.1", "--allow-read", "--allow-write"];
  const server = start([Deno.execPath(), "run", ...flags, "server.js"], project.root);
  try {
    await eventually("the server listens", () => project.has("port"));
    const port = project.read("port");
    const dlopen = `Deno.dlopen("libc.so.6", {})`;
    const worker = JSON.stringify(
      `data:text/javascript,try { ${dlopen}; postMessage("") } catch (e) { postMessage(e.message) }`,
    );
    const attempts: Record<string, [code: string, refusal: RegExp]> = {
      dlopen: [dlopen, /Requires ffi access/],
      pointer: ["Deno.UnsafePointer.of(new Uint8Array(1))", /Requires ffi access/],
      asking: [`await Deno.permissions.request({ name: "ffi" }); ${dlopen}`, /Requires ffi access/],
      worker: [
        `const worker = new Worker(${worker}, { type: "module" });
         const { data } = await new Promise((resolve) => worker.onmessage = resolve);
         worker.terminate();
         throw new Error(data)`,
        /Requires ffi access/,
      ],
      fetch: [`await fetch("http://127.0.0.1:${port}/")`, /Requires net access/],
      connect: [`await Deno.connect({ hostname: "127.0.0.1", port: ${port} })`, /Requires net access/],
      listen: [`Deno.listen({ hostname: "127.0.0.1", port: 0 })`, /Requires net access/],
      import: [`await import("http://127.0.0.1:" + "${port}/x.js")`, /Requires import access|--no-remote/],
    };
    const tests = Object.entries(attempts).map(([name, [code, refusal]]) =>
      tsTest(
        `test_${name}`,
        "async run() { await check(); return []; }",
        `import assert from "node:assert/strict";
         const check = () => assert.rejects(async () => { ${code}; }, ${refusal});
         await check();`,
      )
    );
    project.write(suite(configFor(mode), Object.assign({}, ...tests)));
    const report = await project.report();
    for (const name of Object.keys(attempts)) await t.step(name, () => assertPassed(report.test(`test_${name}`)));
    assert.ok(!project.has("connected"));
  } finally {
    Deno.kill(server.pid, "SIGKILL");
    await server.finished;
  }
});
