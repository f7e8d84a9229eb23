import assert from "node:assert/strict";

const CHANGED = `Deno ${Deno.version.deno} has changed an internal that lib/base/deno_internals.ts relies on`;

/** Runs code in a Deno of its own, since the hooks cannot be undone, and checks the JSON that it prints. */
async function assertPrints(code: string, expected: unknown): Promise<void> {
  const internals = JSON.stringify(import.meta.resolve("./deno_internals.ts"));
  const config = new URL("../../deno.json", import.meta.url);
  const program = `import * as internals from ${internals};
    const print = (value) => console.log(JSON.stringify(value));
    ${code}`;
  const flags = [
    "--no-remote",
    "--allow-import=example.invalid",
    "--no-lock",
    "--allow-read",
    "--allow-ffi",
    "--allow-run",
    "--config",
    decodeURIComponent(config.pathname),
  ];
  const file = Deno.makeTempFileSync({ suffix: ".js" });
  try {
    Deno.writeTextFileSync(file, program);
    const { stdout, stderr } = await new Deno.Command(Deno.execPath(), { args: ["run", ...flags, file] }).output();
    const [printed, errors] = [stdout, stderr].map((bytes) => new TextDecoder().decode(bytes).trim());
    assert.equal(printed, JSON.stringify(expected), `${CHANGED}. The check printed: ${printed}\n${errors}`);
  } finally {
    Deno.removeSync(file);
  }
}

Deno.test("a worker can be kept from holding the event loop open", () =>
  assertPrints(
    `const worker = new Worker("data:text/javascript,onmessage = () => {}; postMessage(1)", { type: "module" });
    worker.onmessage = () => internals.unrefWorker(worker);
    addEventListener("beforeunload", () => print("idle"));
    Deno.unrefTimer(setTimeout(() => Deno.exit(1), 20_000));`,
    "idle",
  ));

Deno.test("every timer is seen, and shows whether it is still to fire", () =>
  assertPrints(
    `import timers from "node:timers";
    const seen = new Set();
    internals.onTimerStart((timer) => seen.add(timer));
    const fired = setTimeout(() => {});
    const cleared = setTimeout(() => {}, 60_000);
    clearTimeout(cleared);
    const all = [fired, cleared, timers.setTimeout(() => {}, 60_000), setInterval(() => {}, 60_000)];
    await new Promise((resolve) => setTimeout(resolve, 20));
    print({ areSeen: all.every((timer) => seen.has(timer)), pending: all.map(internals.isTimerPending) });
    Deno.exit();`,
    { areSeen: true, pending: [false, false, true, true] },
  ));

Deno.test("imports that are out of reach are told from a missing file", () =>
  assertPrints(
    `const specifiers = ["unmapped", "https://example.invalid/a.ts", "./no-such-file.ts"];
    print(await Promise.all(specifiers.map((name) => import(name).catch(internals.isImportOutOfReach))));`,
    [true, true, false],
  ));

Deno.test({
  name: "a path that needs all permissions is told from other refusals",
  ignore: Deno.build.os !== "linux",
  fn: () =>
    assertPrints(
      `const refused = [Deno.readFile("/proc/self/maps"), Deno.writeTextFile("/dev/null/a", "")];
      print(await Promise.all(refused.map((work) => work.catch(internals.needsAllPermissions))));`,
      [true, false],
    ),
});

Deno.test(
  "a foreign call that is let go does not keep the event loop alive",
  { ignore: Deno.build.os !== "linux" },
  () =>
    assertPrints(
      `const sleep = { parameters: ["u32"], result: "u32", nonblocking: true };
    let isOver = false;
    const call = Deno.dlopen("libc.so.6", { sleep }).symbols.sleep(20);
    call.then(() => isOver = true);
    internals.unrefOperation(call);
    addEventListener("beforeunload", () => { print(isOver); Deno.exit(); });`,
      false,
    ),
);

Deno.test(
  "a real-time signal that ends a child is known by its number",
  { ignore: Deno.build.os !== "linux" },
  () =>
    assertPrints(
      `const child = new Deno.Command("sh", { args: ["-c", "kill -35 $$"] }).spawn();
    print(await child.status.catch(internals.unnamedSignalIn));`,
      35,
    ),
);

Deno.test("the pool of threads has the size and the name that the fence counts on", {
  ignore: Deno.build.os !== "linux",
}, () =>
  assertPrints(
    `import { isPoolCrowded } from ${JSON.stringify(import.meta.resolve("../fence/threads.ts"))};
    const { size, threadName } = internals.THREAD_POOL;
    const { pause } = Deno.dlopen("libc.so.6", { pause: { parameters: [], result: "i32", nonblocking: true } }).symbols;
    for (let calls = 0; calls < 2 * size; calls++) pause();

    // A thread gets its name only once it runs.
    const names = new Deno.Command("sh", { args: ["-c", "grep -lx " + threadName + " /proc/$PPID/task/*/comm | wc -l"] });
    const named = () => Number(new TextDecoder().decode(names.outputSync().stdout));
    for (const end = Date.now() + 20_000; named() < size && Date.now() < end;);
    print([named() === size, isPoolCrowded()]);
    Deno.exit();`,
    [true, true],
  ));

Deno.test("a C function that is bound without a stub gets its arguments, and may be missing", {
  ignore: Deno.build.os !== "linux",
}, () =>
  assertPrints(
    `const bind = (name, parameters) =>
      internals.bindWithoutStub("libc.so.6", name, { parameters, result: "i32", optional: true });
    const digits = new TextEncoder().encode("ff\\0");
    print([bind("strtol", ["buffer", "pointer", "i32"])(digits, null, 16), bind("no_such_function", [])]);`,
    [255, null],
  ));
