import { now } from "../base/time.ts";
import { killAllLanes } from "../pool/pool.ts";
import { flushOutput, showLive, stderr } from "../report/output.ts";
import { releaseAllLocks } from "../suite/lock.ts";

const SIGNAL_NUMBERS = { SIGHUP: 1, SIGINT: 2, SIGQUIT: 3, SIGTERM: 15 } as const;

/** npx and the like pass on a Ctrl-C that the terminal has already delivered. A repeat this soon is ignored. */
const ECHO_SECONDS = 0.15;

type StopSignal = keyof typeof SIGNAL_NUMBERS;

/** The exit code after an interruption; undefined if there was none. */
export function interruptedExitCode(signal: AbortSignal): number | undefined {
  return signal.aborted ? 128 + SIGNAL_NUMBERS[signal.reason as StopSignal] : undefined;
}

/** Ends everything that this process started and holds, at once. */
export function abandonRun(): void {
  killAllLanes();
  releaseAllLocks();
  flushOutput();
  showLive("");
}

/** The first signal aborts the result, with the signal's name for a reason. A second one kills everything and exits. */
export function watchSignals(): AbortSignal {
  const controller = new AbortController();
  let firstAt = 0;
  for (const name of Object.keys(SIGNAL_NUMBERS) as StopSignal[]) {
    Deno.addSignalListener(name, () => {
      if (!controller.signal.aborted) {
        firstAt = now();
        stderr.line(`${name}: stopping and cleaning up; a second signal kills at once`);
        controller.abort(name);
      } else if (name !== controller.signal.reason || now() - firstAt > ECHO_SECONDS) {
        abandonRun();
        stderr.line(`${name}: killed everything; cleanup was skipped`);
        Deno.exit(128 + SIGNAL_NUMBERS[name]);
      }
    });
  }
  return controller.signal;
}
