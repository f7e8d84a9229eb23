import type { CallAnswer } from "../../process/linux/held_call.ts";
import type { Place, Point } from "../points.ts";
import type { Hit } from "../swept_run.ts";

/** The call at which a fault is due. Its process waits. */
export interface ReachedCall {
  /** The calling thread. */
  pid: number;
  /** The error with which such a call usually fails. */
  usualError: "ENOSPC" | "EIO" | "ENOENT";
  /** Signals the swept command itself, which need not be the caller. */
  signalCommand(signal: Deno.Signal): void;
}

/** All that is particular to one fault. Its methods get only the points that its own `points` made. */
export interface FaultDefinition<Own extends Point = Point> {
  // In the coordinator, to plan the sweep.

  needsKernelGuard: boolean;
  /** Throws a Refusal if this system lacks anything else that it needs. */
  checkSystem?(): void;
  /** Its points, given the calls that a clean run makes. */
  points(places: readonly Place[]): Own[];
  /** The parts of a point's id that follow the fault's name. */
  idParts(point: Own): (string | number | undefined)[];

  // In the lane.

  /** The command to run in place of the swept one. `folder` is the run's own, above scratch. */
  wrapCommand?(point: Own, argv: readonly string[], folder: string): string[];

  // In the sentinel thread, for a point that has a place.

  atCall?: {
    /** The name of the error or signal, for the report. */
    injected(call: ReachedCall): string;
    /** Brings the fault about. Undefined lets the call go ahead. */
    inject(call: ReachedCall): CallAnswer | undefined;
  };

  // In the coordinator, to judge a run.

  /** Begins a finding's message: "when ...". */
  describe(point: Own, hit: Hit | undefined): string;
  /** Findings of one kind, about one path or about none, are reported as one if this is the same. */
  causeOf(point: Own, isAboutPath: boolean): string | undefined;
  /** Whether the command was asked to stop, and so need not say why it did. */
  asksToStop?(point: Own): boolean;
  /** A signal of which the command may die without that being a crash. */
  expectedSignal?: Deno.Signal;
  /** For a fault that takes stdout away: what is wrong with exit code 0, in place of a comparison of the output. */
  judgeLostOutput?(point: Own, usuallyPrints: boolean): string | undefined;
}
