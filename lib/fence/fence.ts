import { attempt } from "../base/files.ts";
import type { Watchlist } from "../process/linux/filter.ts";
import { asInt, type CallAnswer, type HeldCall } from "../process/linux/held_call.ts";
import { FILE_CALLS, FILE_READERS } from "./files/calls.ts";
import type { Creation } from "./files/creations.ts";
import { FileJudge } from "./files/judge.ts";
import { OwnedFiles } from "./files/owned_files.ts";
import { noteRootChange, ROOT_CALLS } from "./files/roots.ts";
import { isPlainlyHarmless } from "./files/shortcut.ts";
import { processOf } from "./processes.ts";
import { quietError } from "./quiet.ts";
import { CHILD_HANDLER_CALL, makeRestartable } from "./restart.ts";
import type { Breach, Ruling } from "./ruling.ts";
import type { Ownership } from "./settings.ts";
import { judgeSignal, SIGNAL_CALLS } from "./signals.ts";
import { readSocketUse, SOCKET_CALLS } from "./sockets/calls.ts";
import { SocketJudge } from "./sockets/judge.ts";

const SET_DUMPABLE = 4;

/** The calls that a fence must be asked about. */
export const FENCE_CALLS: Watchlist = [
  ...FILE_CALLS,
  ...ROOT_CALLS,
  ...SOCKET_CALLS,
  ...SIGNAL_CALLS,
  CHILD_HANDLER_CALL,
  { name: "io_uring_setup" },
  { name: "prctl", when: { argument: 0, oneOf: [SET_DUMPABLE] } },
];

const SOCKET_NAMES = new Set(SOCKET_CALLS.map(({ name }) => name));
const SIGNAL_NAMES = new Set(SIGNAL_CALLS.map(({ name }) => name));

/** Hears what a fence sees, while the caller is still held. */
interface FenceListener {
  onBreach(breach: Breach): void;
  /** Something is created in one of `createsIn`, or more is known of it. Only for a listener that removes these. */
  onTemporary?(creation: Creation): void;
}

/** Keeps the processes below this one, which must be a subreaper, to what they own. One serves one test. */
export class Fence {
  readonly files: OwnedFiles;
  #sockets?: SocketJudge;

  constructor(private readonly ownership: Ownership, private readonly listener: FenceListener) {
    this.files = new OwnedFiles(ownership, listener.onTemporary);
  }

  /** Decides on any held call. It throws if it cannot tell, and the call must then be refused. */
  decide(call: HeldCall): CallAnswer | undefined {
    noteRootChange(call);
    const { mode } = this.ownership;
    if (mode === "off") return undefined;
    this.files.created.settle(call.pid);
    if (isPlainlyHarmless(call, this.files)) return undefined;

    if (call.name === "rt_sigaction") return void attempt(() => makeRestartable(call));

    // gpg-agent and ssh-agent hide their memory, after which no call of theirs could be read.
    if (call.name === "prctl") {
      return asInt(call.args[0]) === SET_DUMPABLE && call.args[1] === 0n ? { returns: 0 } : undefined;
    }

    const refused = this.#judge(call);
    if (!refused) return undefined;

    // A caller that was killed meanwhile has no files in /proc, so it may have been misread. Its call is void anyway.
    const pid = refused.breach && processOf(call.pid);
    if (pid !== undefined) this.listener.onBreach({ ...refused.breach!, pid });
    return mode === "block" || refused.always ? { error: refused.error } : undefined;
  }

  #judge(call: HeldCall): Ruling {
    const { name, pid } = call;

    const change = FILE_READERS.get(name)?.(call);
    if (change) return new FileJudge(this.files, pid).judge(change);
    if (SIGNAL_NAMES.has(name)) return judgeSignal(call);

    if (SOCKET_NAMES.has(name)) {
      const use = readSocketUse(call);
      this.#sockets ??= new SocketJudge(this.ownership, this.files);
      return use && this.#sockets.judge(pid, use);
    }

    // What goes through io_uring makes no system calls, so it could not even be reported.
    if (name === "io_uring_setup") return { error: quietError({ kind: "io_uring", pid, subject: "" })!, always: true };
    return undefined;
  }
}
