import assert from "node:assert/strict";
import { assertExit } from "../support/assertions.ts";
import { TempProject } from "../support/project.ts";
import { pathOf, Sleeper } from "./support.ts";

function page(about: string, commands: Record<string, string> = {}): string {
  const rows = Object.entries(commands).map(([name, summary]) => `  ${name.padEnd(11)} ${summary}\n`).join("");
  return `${about}\n\nUsage:\n  town [command]\n\n${
    rows && `Agent Management:\n${rows}\n`
  }Flags:\n  -h, --help   help\n`;
}

/** Keyed by subcommand. A page that starts with `$` is a line of shell instead. */
const PAGES: Record<string, string> = {
  "": page("Roles:\n  lookalike   Not a command", { rig: "Manage rigs", sling: "Assign work", help: "Help" }),
  "rig": page("Manage rigs.", { boot: "Spawn a witness", list: "List rigs", park: "Pause a rig" }),
  "rig boot": page("Boots a rig."),
  "rig list": page("Lists rigs."),
  "rig park": page("The daemon will not start\nagents while it is parked."),
  "sling": page("This will SPAWN a worker."),
};

/** A project with a CLI named `town`, which takes both styles of help and notes how it was called. */
function town(safety = "", changed: Record<string, string> = {}): TempProject {
  const project = new TempProject();
  const cases = Object.entries({ ...PAGES, ...changed }).map(([path, text]) =>
    `"${`help ${path}`.trim()}" | "${`${path} --help`.trim()}") ${
      text.startsWith("$") ? text.slice(1) : `printf %s '${text}'`
    } ;;`
  );
  project.write({
    "bin/town": `#!/bin/sh\necho "$*" >>${project.path("calls")}\n: >litter\ncase "$*" in\n${cases.join("\n")}\nesac\n`,
    ...safety && { "badguys/config.toml": safety },
  });
  return project;
}

function audit(project: TempProject, ...program: string[]) {
  return project.run(["audit", "--", ...program], { env: pathOf(project) });
}

Deno.test("audit lists what no rule covers, and runs nothing but help, in scratch", async () => {
  using project = town();
  const listed = ["rig boot", "rig park", "sling"].map((path) => `UNCOVERED: town ${path}\n`);
  assertExit(await audit(project, "town"), 1, ...listed, "6 help pages read, 3 uncovered, 0 unreadable");
  assert.deepEqual(project.read("calls").trim().split("\n"), Object.keys(PAGES).map((path) => `help ${path}`.trim()));
  assert.ok(!project.has("litter"));
});

Deno.test("audit passes once all is covered, however the program is given", async (t) => {
  const rules = `[safety]\nprohibit = ["town sling", "town rig boot --now"]\nreviewed = ["town rig park"]`;
  using project = town(rules);
  for (const program of [["./bin/town"], ["sh", "-e", "bin/town"]]) {
    await t.step(program.join(" "), async () => assertExit(await audit(project, ...program), 0, " 0 uncovered"));
  }
  await t.step("with --help, which for a prohibited subcommand is never run", async () => {
    project.write({ "badguys/config.toml": `${rules}\naudit_help = ["{{subcommand}}", "--help"]` });
    assertExit(await audit(project, "town"), 0, " 0 uncovered, 0 unreadable");
    assert.ok(project.read("calls").includes("rig park --help") && !project.read("calls").includes("sling --help"));
  });
});

Deno.test("audit fails on pages that it cannot read", async () => {
  const sleeper = new Sleeper();
  using project = town(`[suite]\ntimeout_seconds = 2\n[safety]\naudit_phrases = ["nowhere"]`, {
    "rig boot": "$echo broken >&2; exit 3",
    "rig list": PAGES.rig,
    "rig park": "no such topic",
    "sling": `$${sleeper.command}`,
  });
  const reasons = ["exit code 3", "page of a parent", `no "Usage:" line`, "timed out"];
  assertExit(await audit(project, "town"), 1, ...reasons, "4 unreadable");
  using bare = town();
  assertExit(await audit(bare, "no-such-decoy"), 1, "not found");
  assertExit(await audit(bare), 2, "audit needs a program");
});
