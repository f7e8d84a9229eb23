import assert from "node:assert/strict";
import { parseHelpPage } from "./help_page.ts";

Deno.test("no list of subcommands is passed over for its layout", () => {
  const page = parseHelpPage([
    "Usage:\n  town [command]",
    "Available Commands:\n  list, ls   List\n  plugin*    From a plugin",
    "Work Commands\n  sling   Assign",
    "The commands are:\n\n\ttabbed   Indented with a tab",
    "Flags:\n  lookalike   Not a command",
  ].join("\n\n"));
  assert.deepEqual(page?.subcommands.map(({ name }) => name), ["list", "plugin", "sling", "tabbed"]);
});
