import type { Problem } from "../base/problem.ts";
import { waitUntil } from "../base/time.ts";
import { leakProblem } from "../model/problems.ts";
import { endProcesses, type Family, pidsOf, withDescendants } from "../process/family.ts";
import { innerCommand } from "../safety/indirection.ts";
import { matchRules, meaningsOf, programName, type Rule } from "../safety/rules.ts";
import { describeProcess } from "../safety/violations.ts";

/** How to treat what is still running. */
interface LeakSettings {
  /** How long it gets to end by itself. */
  leakGraceSeconds: number;
  killGraceSeconds: number;
  expectedDaemons: readonly string[];
}

/** A daemon may replace its arguments with one title, such as `redis-server *:6379` or `nginx: master process`. */
function wordsOfTitle(title: string): string[] {
  return title.replace(/^(\S+):(?= |$)/, "$1").split(" ");
}

function isExpected(argv: readonly string[], rules: readonly Rule[]): boolean {
  const program = programName(argv[0]);
  if (matchRules(argv.slice(1), rules.filter((rule) => rule.program === program))) return true;
  if (argv.length === 1 && argv[0].includes(" ")) return isExpected(wordsOfTitle(argv[0]), rules);
  const inner = innerCommand(program, argv.slice(1));
  return inner !== undefined && inner.kind !== "command" && isExpected(inner.argv, rules);
}

/** Running processes that are neither an expected daemon nor below one. */
export function unexpectedProcesses(family: Family, rules: readonly Rule[]): number[] {
  const members = family.members();
  const expected = new Set(
    withDescendants(members, ({ pid }) => rules.length > 0 && isExpected(family.commandOf(pid), rules)),
  );
  return members.filter((member) => !expected.has(member)).map(({ pid }) => pid);
}

/** Ends everything that is still running, and names what should not have been. */
export async function endLeaks(family: Family, settings: LeakSettings): Promise<Problem[]> {
  const rules = settings.expectedDaemons.flatMap(meaningsOf);
  let leaked: number[] = [];
  await waitUntil(settings.leakGraceSeconds, () => (leaked = unexpectedProcesses(family, rules)).length === 0);
  const describe = (pid: number): string => describeProcess({ pid, argv: family.commandOf(pid) });
  const names = leaked.map(describe);
  const survivors = await endProcesses(() => pidsOf(family), settings.killGraceSeconds);
  names.push(...survivors.filter((pid) => !leaked.includes(pid)).map(describe));
  return names.length === 0 ? [] : [leakProblem(names, survivors)];
}
