import { shellLine, shellWord } from "../base/text.ts";
import { spareOf } from "./journal.ts";
import type { Policy, PolicySpec } from "./policy.ts";
import { ACCEPTS_PREFIXES } from "./presets.ts";
import { programName } from "./rules.ts";

/** The folders that badguys adds to a test's PATH. */
export interface PathAdditions {
  stubDir: string;
  shimDir: string;
  /** Without the kernel guard shims come first, and see every call. With it they only stand in for missing programs. */
  shimsFirst: boolean;
}

/** What the checker behind the shims needs to know. */
export interface ShimOrders {
  policy: PolicySpec;
  journal: string;
  lanePid: number;
}

/** The exit code of a checker that has blocked a call, and recorded it. */
export const SHIM_BLOCKED = 3;

/** The two forms of a test's PATH. */
interface TestPaths {
  /** With the stubs and shims in their places. */
  guarded: string;
  /** Without the shims, so that only stubs and real programs are found. */
  withoutShims: string;
}

let last: { searchPath: string; additions: PathAdditions; paths: TestPaths } | undefined;

/** Adds the stubs and shims to a PATH, also to one that a step has set. The last result is kept, since PATH rarely changes. */
export function pathsFor(searchPath: string, additions: PathAdditions): TestPaths {
  if (last?.additions === additions && [last.searchPath, last.paths.guarded].includes(searchPath)) return last.paths;

  const { stubDir, shimDir, shimsFirst } = additions;
  const folders = searchPath.split(":").filter((folder) => folder !== stubDir && folder !== shimDir);
  // Under the kernel guard a signal can interrupt an exec, and a shell then tries the next folder: the stubs again.
  const guarded = (shimsFirst ? [stubDir, shimDir, ...folders] : [stubDir, stubDir, ...folders, shimDir]).join(":");
  last = { searchPath, additions, paths: { guarded, withoutShims: [stubDir, ...folders].join(":") } };
  return last.paths;
}

/** A shell pattern for the arguments that could match a rule, so that the rest need not start the checker. */
function suspectPattern(policy: Policy, program: string): string {
  const words = policy.rulesFor(program).map((rule) => rule.words[0]);
  if (ACCEPTS_PREFIXES.has(program) || words.includes(undefined!)) return "*";
  return [...new Set(words)].map((word) => `*${shellWord(word)}*`).join("|");
}

function shimScript(name: string, shimDir: string, stubDir: string, check: string): string {
  const self = shellWord(`${shimDir}/${name}`);
  return `#!/bin/sh
${check}
set -f
IFS=:
for folder in $PATH; do
  real="\${folder:-.}"/${shellWord(name)}
  # A stub of this name has passed the call on.
  [ "$real" -ef ${shellWord(`${stubDir}/${name}`)} ] && continue
  if [ -f "$real" ] && [ -x "$real" ] && ! [ "$real" -ef ${self} ]; then exec "$real" "$@"; fi
done
echo ${shellWord(`${name}: not found`)} >&2
exit 127
`;
}

/**
 * Writes the shims. A shell never execs what it cannot find, so even the kernel guard needs one for each missing
 * program. `checker` is the command that judges a call; it is given only when there is no kernel guard.
 */
export function writeShims(policy: Policy, shimDir: string, checker?: readonly string[], journal?: string): void {
  // A checker that could not run, as under a low ulimit, has recorded nothing.
  const noteLoss = journal ? `[ $? = ${SHIM_BLOCKED} ] || true >${shellWord(spareOf(journal))}; ` : "";
  Deno.mkdirSync(shimDir);
  for (const name of checker ? policy.programs : policy.spec.missing) {
    const check = checker
      ? `case "$*" in ${suspectPattern(policy, programName(name))})
  ${shellLine([...checker, name])} "$@" </dev/null >&2 || { ${noteLoss}exit 126; } ;;
esac`
      : "";
    Deno.writeTextFileSync(`${shimDir}/${name}`, shimScript(name, shimDir, policy.spec.stubDir ?? shimDir, check), {
      mode: 0o755,
    });
  }
}
