// Adds to a failure the likely cause that lies in the test's scene, and not in the tool.
import { resolve } from "node:path";
import { attempt, entriesOf, isFile } from "../base/files.ts";
import type { Problem } from "../base/problem.ts";
import { IS_ROOT } from "../process/linux/privileges.ts";
import type { RunningJob } from "./running_job.ts";

const MOST_ENTRIES_SEARCHED = 2000;

function textOf({ summary, expected, actual, details, stdout, stderr, screen }: Problem): string {
  return [summary, expected, actual, details, stdout, stderr, screen].join("\n");
}

function brokenPipeHint({ stubs }: RunningJob, problem: Problem): string | undefined {
  if (!/SIGPIPE|EPIPE|broken ?pipe|\b141\b/i.test(textOf(problem))) return undefined;
  const [name] = stubs.withUnreadInput;
  return name && `the stub ${name} exited without reading its input, which breaks the pipe: give it reads_stdin = true`;
}

function interruptionHint({ lane }: RunningJob, problem: Problem): string | undefined {
  if (!lane.fence || !/EINTR|InterruptedError|interrupted system call/i.test(textOf(problem))) return undefined;
  return "a signal can interrupt a call while the fence holds it: retry on EINTR, or give the handler SA_RESTART " +
    "(in Python, signal.siginterrupt(SIG, False))";
}

/** A relative path with a folder in it, as a word of a command line. */
const RELATIVE_PATH = /(?<=^|[\s'"])[\w.-]+(?:\/[\w.-]+)+/g;

function repoFileHint({ workdir, settings }: RunningJob, problem: Problem): string | undefined {
  if (!/not found|no such file/i.test(textOf(problem))) return undefined;
  const isIn = (folder: string, path: string): boolean => isFile(resolve(folder, path));
  const path = problem.command?.match(RELATIVE_PATH)?.find((one) =>
    isIn(settings.repoRoot, one) && !isIn(workdir, one)
  );
  return path && `${path} is in the repo, but the test starts in scratch: ` +
      `write {{repo_root}}/${path.replace(/^\.\//, "")}, or in TypeScript use ctx.repoRoot`;
}

/** Whether something in the folders shuts out its owner. Git's own objects always do. */
function holdsLockedPath(folders: string[]): boolean {
  let searched = 0;
  for (const folder of folders) {
    const info = attempt(() => Deno.lstatSync(folder));
    if (!info || info.isSymlink) continue;

    const needed = info.isDirectory ? 0o700 : 0o600;
    if ((info.mode! & needed) !== needed) return true;
    if (++searched > MOST_ENTRIES_SEARCHED) break;

    const entries = info.isDirectory && !folder.endsWith("/objects") ? attempt(() => entriesOf(folder)) : [];
    for (const { name } of entries ?? []) folders.push(`${folder}/${name}`);
  }
  return false;
}

function rootHint(running: RunningJob, problem: Problem): string | undefined {
  if (!IS_ROOT || running.restorePrivileges || problem.kind !== "assertion") return undefined;
  const isAboutPermissions = /permission|denied|EACCES|chmod/i.test(`${problem.expected} ${problem.command}`) ||
    holdsLockedPath([running.scratch, running.values.get("home")]);
  return isAboutPermissions
    ? "this ran as root, whom file permissions do not stop: set unprivileged = true"
    : undefined;
}

/** Extends the fix of a test's first problem. Call it before the test's files are deleted. */
export function addHints(running: RunningJob): void {
  const { problems } = running.record.teardown;
  if (problems.length === 0) return;

  const [first] = problems;
  const hints = [brokenPipeHint, interruptionHint, repoFileHint, rootHint].flatMap((hint) =>
    hint(running, first) ?? []
  );
  problems[0] = { ...first, fix: [first.fix, ...hints].join("\n") };
}
