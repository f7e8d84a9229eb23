import { isWithin } from "../../base/files.ts";
import { shellWord } from "../../base/text.ts";
import { BreachLog, portableEntry } from "../../fence/breaches.ts";
import { Fence } from "../../fence/fence.ts";
import { standingOf } from "../../fence/processes.ts";
import type { Breach } from "../../fence/ruling.ts";
import { toBytes } from "../../fence/system.ts";
import { changedPaths, changedRepoProblem, repoStateReader } from "../../isolation/repo_check.ts";
import { parentsOf } from "../../lane/call_guards/parents.ts";
import { asInt, type CallAnswer, type HeldCall } from "../../process/linux/held_call.ts";
import { allProcesses, processInfo } from "../../process/linux/procfs.ts";
import { posix } from "../posix.ts";
import type { NamedProblem, Orders } from "../protocol.ts";

/** SIGCONT, SIGSTOP, SIGTSTP, SIGTTIN, SIGTTOU and SIGWINCH. An editor suspends its whole job with one of them. */
const JOB_CONTROL = [18, 19, 20, 21, 22, 28];

/** The flag that would allow a breach. */
function fixOf(allowedBy: Breach["allowedBy"], { cwd, ownership }: Orders): string {
  if (!allowedBy) return "signal only what the command started; nothing allows more, short of --fence report";

  const { key, value } = allowedBy;
  const advice = key === "write" ? "keep the test to a temporary folder" : "have the test start a server of its own";

  // Two files may share no folder but the home or the project. Allowing all of that would leave no fence.
  const isTooWide = key === "write" && [ownership.home, cwd].some((folder) => isWithin(folder, value));
  if (isTooWide) return `${advice}; or if this is meant, add --write for each of these paths`;

  let entry = value.startsWith("/") ? portableEntry(value, { root: cwd, home: ownership.home }) : value;
  if (value.startsWith("/") && (entry.startsWith("-") || (key === "connect" && !entry.includes("/")))) {
    entry = `./${entry}`;
  }

  const word = entry.startsWith("~/") ? `~/${shellWord(entry.slice(2))}` : shellWord(entry);
  return `${advice}; or if this is meant, add --${key} ${word}`;
}

/** What is left of the fence without the kernel guard. The result tells whether the repo has changed since. */
export function watchRepo(orders: Orders): (() => NamedProblem | undefined) | undefined {
  const { repo, ownership } = orders;
  if (repo === undefined) return undefined;

  const readState = repoStateReader(repo);
  const before = readState();
  return () => {
    const changed = changedPaths(before, readState(), ownership);
    if (changed.length === 0) return undefined;

    const fix = `undo it by hand; then ${fixOf({ key: "write", value: changed[0] }, orders)}`;
    return { ...changedRepoProblem(changed, orders.cwd), fix };
  };
}

/** The fence around a whole suite. It keeps the breaches of each test apart. */
export class SuiteFence {
  readonly #fence: Fence;
  readonly #logs = new Map<string | undefined, BreachLog>();
  readonly #userGroup = posix.getpgid(0);
  /** The thread whose call is being judged. */
  #caller = 0;

  /** `report` hears of a problem again, with the same summary, each time that it grows. */
  constructor(
    private readonly orders: Orders,
    private readonly testOf: (thread: number) => string | undefined,
    private readonly report: (problem: NamedProblem) => void,
  ) {
    this.#fence = new Fence(orders.ownership, { onBreach: (breach) => this.#note(breach) });
  }

  /** Whether the command may change a file. The path has no symlinks. */
  owns = (path: string): boolean => this.#fence.files.owns(toBytes(path));

  /** Throws if it cannot tell. */
  decide(call: HeldCall): CallAnswer | undefined {
    if (call.name === "kill" && this.#staysInJob(call)) return undefined;

    this.#caller = call.pid;
    return this.#fence.decide(call);
  }

  /** The command shares its process group with badguys's front, which is no stranger, and passes nothing on twice. */
  #staysInJob({ pid, args }: HeldCall): boolean {
    const receiver = asInt(args[0]);
    const group = receiver === 0 ? posix.getpgid(pid) : -receiver;
    if (group !== this.#userGroup || receiver === -1) return false;
    if (JOB_CONTROL.includes(asInt(args[1]))) return true;

    const { frontPid } = this.orders;
    const isOfFront = (member: number): boolean => member === frontPid || processInfo(member)?.parent === frontPid;
    const members = allProcesses().filter((process) => process.group === group && !isOfFront(process.pid));
    return members.every((member) => standingOf(member.pid) !== "foreign");
  }

  #note(breach: Breach): void {
    const { orders } = this;
    const test = this.testOf(this.#caller);
    const log = this.#logs.get(test) ?? new BreachLog(orders.ownership, (allowedBy) => fixOf(allowedBy, orders));
    this.#logs.set(test, log);

    const problem = log.add(breach, parentsOf);
    if (problem) this.report({ ...problem, details: problem.details?.replace("\nstarted by the test", ""), test });
  }
}
