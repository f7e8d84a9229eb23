import { printable } from "../base/text.ts";
import { every, now } from "../base/time.ts";
import type { Reporter } from "../suite/events.ts";
import { showLive, stderr } from "./output.ts";

const HEARTBEAT_SECONDS = 5;
const REDRAW_SECONDS = 0.1;

interface RunningTest {
  since: number;
  nextBeat: number;
  activity: string;
  /** Whether the activity is a count of work done, which is short enough for the live line. */
  isProgress?: boolean;
}

/** Shows that a run is alive: a heartbeat for each slow test, and on a terminal one live line. */
export function progressReporter(): Reporter {
  const running = new Map<string, RunningTest>();
  let total = 0;
  let done = 0;
  let failed = 0;
  let stop: (() => void) | undefined;

  const tick = (): void => {
    for (const [name, test] of running) {
      if (now() < test.nextBeat) continue;
      test.nextBeat = now() + HEARTBEAT_SECONDS;
      const age = Math.round(now() - test.since);
      stderr.line(
        printable(`HEARTBEAT ${name} (${age}s)${test.activity && `: ${test.activity}`}`).replaceAll("\n", " "),
      );
    }

    if (!stderr.isTerminal) return;
    const names = [...running].map(([name, { activity, isProgress }]) => isProgress ? `${name} (${activity})` : name);
    showLive(printable(`[${done}/${total}] ${failed} failed; running: ${names.join(", ")}`).replace(/\s/g, " "));
  };

  return (event) => {
    if (event.type === "run_started") {
      total = event.tests;
      stop ??= every(REDRAW_SECONDS, tick);
    } else if (event.type === "test_started") {
      running.set(event.name, { since: now(), nextBeat: now() + HEARTBEAT_SECONDS, activity: "" });
    } else if (event.type === "activity") {
      const test = running.get(event.name);
      if (test) running.set(event.name, { ...test, activity: event.text, isProgress: event.isProgress });
    } else if (event.type === "test_ran") {
      running.delete(event.name);
    } else if (event.type === "test_finished") {
      done++;
      if (event.result.status === "failed") failed++;
    } else if (event.type === "run_finished") {
      stop?.();
      showLive("");
    }
  };
}
