import type { ProcessInfo } from "../../process/family.ts";
import type { ExecCall } from "../../process/linux/exec_call.ts";
import type { CallAnswer, HeldCall } from "../../process/linux/held_call.ts";
import type { Note } from "../channel.ts";
import type { CallPlace, Point } from "../points.ts";
import type { FileCall } from "../sentinel/file_calls.ts";
import type { Hit } from "../swept_run.ts";

/** A call by one of the command's processes, which waits. */
export interface SeenCall {
  call: HeldCall;
  exec?: ExecCall;
  /** What it does to watched files. */
  files: readonly FileCall[];
}

/** The call at which a fault is due. */
export interface DueCall extends SeenCall {
  /** The file of the point. */
  file?: FileCall;
  /** Records that the fault came about, under the name of its error or signal. Call it before ending any process. */
  noteHit(injected: string): void;
}

/** What a fault may know of the run, and do to it. */
export interface RunControls {
  /** The swept command's own process, while it lives. */
  commandPid(): number | undefined;
  /** It and all that it started, parents first. */
  processes(): ProcessInfo[];
  note(note: Note): void;
}

/** A fault during one run. An answer of undefined lets a call go ahead. */
export interface Injection {
  strike(due: DueCall): CallAnswer | undefined;
  /** Sees every other call, before and after that one. */
  otherCall?(seen: SeenCall): CallAnswer | undefined;
}

/** All that is particular to one fault. Its methods get only the points that its own `points` made. */
export interface FaultDefinition<Own extends Point = Point> {
  // In the coordinator, to plan the sweep.

  needsKernelGuard: boolean;
  /** It runs only when it is asked for. */
  isOptional?: boolean;
  /** Throws a Refusal if this system lacks anything else that it needs. */
  checkSystem?(): void;
  /** Its points, given the calls that a clean run makes. */
  points(places: readonly CallPlace[]): Own[];
  /** The parts of a point's id that follow the fault's name. By default: operation, subject and count. */
  idParts?(point: Own): (string | number | undefined)[];

  // In the lane. `folder` is the run's own, above scratch.

  /** The command to run in place of the swept one. */
  wrapCommand?(point: Own, argv: readonly string[], folder: string): string[];
  /** Changes the files once every process has ended, going by what its injection noted. */
  afterRun?(notes: readonly Note[], folder: string): void;
  /** The name of the error that the command meets, where the hit does not give it. */
  errorOf?(point: Own): string;

  // In the sentinel thread.

  prepare?(point: Own, run: RunControls): Injection;

  // In the coordinator, to judge a run.

  /** Begins a finding's message: "when ...". */
  describe(point: Own, hit: Hit | undefined): string;
  /** The command gets no chance to react, so only what it leaves is judged. */
  isAbrupt?: boolean;
  /** Whether the command may fail without saying why. */
  excusesSilence?(point: Own): boolean;
  /** A signal of which the command may die without that being a crash. */
  expectedSignal?: Deno.Signal;
  /** For a fault that takes stdout away: what is wrong with exit code 0, in place of a comparison of the output. */
  judgeLostOutput?(point: Own, usuallyPrints: boolean): string | undefined;
}
