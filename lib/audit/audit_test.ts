import assert from "node:assert/strict";
import { configSchema } from "../config/schema.ts";
import { audit } from "./audit.ts";

function page(about: string, commands: Record<string, string> = {}): string {
  const rows = Object.entries(commands).map(([name, summary]) => `  ${name.padEnd(11)} ${summary}\n`).join("");
  return `${about}\n\nUsage:\n  town [command]\n\n${rows && `Agent Management:\n${rows}\n`}`;
}

/** Keyed by subcommand. */
const PAGES: Record<string, string> = {
  "": page("Runs a town.", { rig: "Manage rigs", sling: "Assign work" }),
  "rig": page("Manage rigs.", { boot: "Spawn a witness", park: "Pause a rig" }),
  "rig boot": page("Boots a rig."),
  "rig park": page("The daemon will not start\nagents while it is parked."),
  "sling": page("This will SPAWN a worker."),
};

function audited(program: string[], safety: object, pages = PAGES) {
  return audit(program, configSchema.parse({ safety }).safety, (argv) => {
    assert.deepEqual(argv.slice(0, program.length + 1), [...program, "help"]);
    const stdout = pages[argv.slice(program.length + 1).join(" ")];
    return Promise.resolve({ code: 0, signal: null, stdout, stderr: "", problems: [] });
  });
}

Deno.test("rules cover a program that is started through env", async () => {
  const safety = { prohibit: ["town sling", "town rig boot --now"], reviewed: ["town rig park"] };
  assert.deepEqual(await audited(["env", "A=1", "town"], safety), { pages: 5, uncovered: [], unreadable: [] });
});

Deno.test("only a plain rule covers the subcommands below it", async () => {
  const safety = { prohibit: ["town --yolo", "town rig --all"], allow: ["town"], reviewed: ["town rig"] };
  const { uncovered } = await audited(["town"], safety);
  assert.deepEqual(uncovered.map(({ command }) => command), ["town rig boot", "town rig park", "town sling"]);
});

Deno.test("a first page without subcommands counts as unreadable", async () => {
  const { unreadable } = await audited(["town"], {}, { "": page("Nothing here.") });
  assert.deepEqual(unreadable, [{ command: "town help", reason: "it lists no subcommands" }]);
});
