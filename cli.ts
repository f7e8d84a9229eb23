import { ENTRY_FLAG } from "./lib/base/locate.ts";
import { dismissEarlyLane, spawnEarlyLane } from "./lib/pool/spawn.ts";

const [first = "run", second] = Deno.args;

// A compiled binary starts its other programs by running itself. From source, this has Deno fetch their packages.
const ENTRIES = {
  lane: () => import("./lib/entry/lane.ts"),
  shim: () => import("./lib/entry/shim.ts"),
  keeper: () => import("./lib/entry/keeper.ts"),
};

if (first === ENTRY_FLAG) await ENTRIES[second as keyof typeof ENTRIES]();
else {
  // A guess that tests will be run: it is `run`, a flag or a path. A wrong one costs only time.
  if (/^run$|^-(?!h$|-help$|-version$)|[./]/.test(first)) spawnEarlyLane();
  if (first === "exec") await import("./lib/exec/front/ignored_signals.ts");
  const dismissEarlyKeeper = first === "exec" && Deno.args.includes("--")
    ? (await import("./lib/exec/front/start_keeper.ts")).startKeeperEarly()
    : undefined;

  const code = await (await import("./lib/cli/main.ts")).main(Deno.args);
  await dismissEarlyLane();
  await dismissEarlyKeeper?.();
  Deno.exit(code);
}
