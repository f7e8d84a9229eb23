import { ENTRY_FLAG } from "./lib/entry/locate.ts";

// The bundle starts its lanes and shims by running itself, since a compiled binary has no other way.
if (Deno.args[0] === ENTRY_FLAG) {
  await (Deno.args[1] === "lane" ? import("./lib/entry/lane.ts") : import("./lib/entry/shim.ts"));
} else Deno.exit(await (await import("./lib/cli/main.ts")).main(Deno.args));
