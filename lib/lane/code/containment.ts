import { format } from "node:util";
import { isTimerPending, type Timer } from "../../base/deno_internals.ts";
import { attempt } from "../../base/files.ts";
import { TestFailure } from "../../base/problem.ts";
import { after, now } from "../../base/time.ts";
import { watchHelpers } from "./helpers.ts";
import { rememberBuiltIns, undoPatches, watchFile } from "./patches.ts";
import { awaitPendingWork, PATIENCE_SECONDS } from "./pending_work.ts";
import { watchTimers } from "./timer_watch.ts";

const CONSOLE_METHODS = ["log", "info", "debug", "warn", "error"] as const;
const denoTest = Deno.test;
const { setTimeout, setInterval, clearTimeout } = globalThis;

function replaceEnv(env: Readonly<Record<string, string>>): void {
  const current = Deno.env.toObject();
  for (const name in current) if (!Object.hasOwn(env, name)) attempt(() => Deno.env.delete(name));
  for (const name in env) if (current[name] !== env[name]) Deno.env.set(name, env[name]);
}

/** Where test code runs, and who hears from it. */
interface Surroundings {
  env: Readonly<Record<string, string>>;
  cwd: string;
  /** The test files that are to run. */
  files?: readonly string[];
  onPrint(text: string): void;
  /** An exception or a rejection that nothing caught. */
  onStrayError(error: unknown): void;
}

/** Gives test code the lane's process for a while, and takes back what it changed. */
export class Containment {
  /** Whether `release` gave up on work that might still have failed the test. */
  hasDroppedWork = false;
  /** When each timer is due. One that repeats never is. */
  readonly #timers = new Map<ReturnType<typeof setTimeout>, number>();
  readonly #leavesPatches: boolean;
  readonly #helperWatches: (() => boolean)[] = [];
  readonly #fail: (summary: string, fix: string) => void;
  readonly #hasLiveTimer = watchTimers();
  readonly #umask = Deno.umask();
  readonly #onError: (event: Event) => void;

  constructor({ env, cwd, files = [], onPrint, onStrayError }: Surroundings) {
    rememberBuiltIns();
    this.#leavesPatches = files.map(watchFile).includes(true);
    this.#fail = (summary, fix) => onStrayError(new TestFailure({ kind: "error", summary, fix }));

    // The process's own, so that a bare Deno.Command is as isolated as a step.
    replaceEnv(env);
    Deno.chdir(cwd);
    for (const method of CONSOLE_METHODS) console[method] = (...values: unknown[]) => onPrint(format(...values));
    console.assert = (holds, ...values: unknown[]) => {
      if (!holds) throw new Error(format("console.assert failed", ...values));
    };
    globalThis.setTimeout = this.#tracked(setTimeout);
    globalThis.setInterval = this.#tracked(setInterval);
    this.#onError = (event) => {
      event.preventDefault();
      onStrayError(event instanceof ErrorEvent ? event.error : (event as PromiseRejectionEvent).reason);
    };
    addEventListener("error", this.#onError);
    addEventListener("unhandledrejection", this.#onError);
  }

  #tracked<Start extends typeof setTimeout | typeof setInterval>(start: Start): Start {
    return new Proxy(start, {
      apply: (target, self, args) => {
        const timer = Reflect.apply(target, self, args);
        this.#timers.set(timer, start === setInterval ? Infinity : now() + (Number(args[1]) || 0) / 1000);
        return timer;
      },
    });
  }

  /** From now on, a change to what the helpers of this loaded file export uses up the lane. */
  async watchHelpersOf(file: string): Promise<void> {
    this.#helperWatches.push(await watchHelpers(file));
  }

  /** Outside `deno test`, Deno drops a test without a word, and its checks with it. */
  refuseInnerTests(): void {
    const refuse = (): void =>
      this.#fail("the test's code called Deno.test, whose checks would never run", "make them in a function step");
    Reflect.set(Deno, "test", Object.assign(refuse, { only: refuse }));
  }

  /** Cancels the timers that test code has left, but for those that are due within some seconds. */
  clearTimers(sparedSeconds = -Infinity): void {
    for (const [timer, due] of this.#timers) {
      if (due <= now() + sparedSeconds) continue;
      this.hasDroppedWork ||= isTimerPending(timer as unknown as Timer);
      clearTimeout(timer);
      this.#timers.delete(timer);
    }
  }

  /**
   * Gives pending work some seconds to finish, and undoes what the code changed. Tells whether the lane is as good as
   * new. If not, it must not be used again.
   */
  async release(seconds = 0): Promise<boolean> {
    this.clearTimers(seconds > 0 ? PATIENCE_SECONDS : -Infinity);
    const work = await awaitPendingWork(seconds);
    const isIdle = work === "done";
    Reflect.set(Deno, "test", denoTest);
    const wasPatched = undoPatches() || this.#helperWatches.some((hasChanged) => hasChanged());
    this.hasDroppedWork ||= work === "waiting";
    if (work === "busy") {
      this.#fail(
        `work that the test's code did not await was still going after ${seconds}s`,
        "await it, or stop it before the test ends; forEach does not await an async function",
      );
    }
    if (Deno.exitCode !== 0) {
      this.#fail(`the test's code set the exit code to ${Deno.exitCode}`, "see why it did; to fail a test, throw");
      Deno.exitCode = 0;
    }

    // A rejection is reported only on a later turn of the loop than the one that caused it.
    if (!isIdle) await new Promise<void>((resolve) => after(0, resolve));
    this.clearTimers();
    removeEventListener("error", this.#onError);
    removeEventListener("unhandledrejection", this.#onError);
    Deno.umask(this.#umask);
    Deno.chdir("/");
    return !this.#hasLiveTimer() && isIdle && !wasPatched && !this.#leavesPatches;
  }
}
