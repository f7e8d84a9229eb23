import { cpSync } from "node:fs";
import { ROOT, TempProject } from "../support/project.ts";

/** A project that holds a copy of a shipped suite, since the checkout has one lock for all of them. */
export function copyOfSuite(name: string): TempProject {
  const project = new TempProject();
  cpSync(`${ROOT}/suites/${name}`, project.path(`suites/${name}`), { recursive: true });
  return project;
}

/** A target that answers each request with the request itself. */
export const ECHO = `while read -r line; do printf '%s\\n' "$line"; done`;

/** A config with one lane, whose targets are shell scripts. `more` goes into every target's table. */
export function configWith(scripts: Record<string, string>, more = ""): string {
  const tables = Object.entries(scripts).map(([name, script]) =>
    `[targets.${name}]\ncmd = ${JSON.stringify(["sh", "-c", script])}\n${more}\n`
  );
  const quick =
    `[suite]\nworkdir = "scratch"\njobs = 1\nkill_grace_seconds = 0.2\n[safety]\nleak_grace_seconds = 0.1\n`;
  return quick + tables.join("");
}
