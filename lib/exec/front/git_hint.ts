import { askGit } from "../../process/git.ts";
import type { NamedProblem } from "../protocol.ts";

/** Git refuses a repo of another user's, as in many CI containers. That would be a false alarm with no cause shown. */
export function withGitHint(problems: readonly NamedProblem[], repo: string | undefined): NamedProblem[] {
  const at = problems.findIndex(({ kind }) => kind === "breach" || kind === "prohibited");
  const answer = at < 0 || repo === undefined ? undefined : askGit(repo, ["rev-parse", "--git-dir"]);
  if (!answer || answer.ok) return [...problems];

  const hint = "git cannot read this repo, so no file counts as ignored, nor as a tracked mock:";
  const details = [problems[at].details, hint, ...answer.stderr.split("\n")].filter(Boolean).join("\n");
  return problems.with(at, { ...problems[at], details });
}
