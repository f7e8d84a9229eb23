import { format } from "node:util";
import { attempt } from "../../base/files.ts";
import { after } from "../../base/time.ts";
import { watchTimers } from "./timer_watch.ts";

const CONSOLE_METHODS = ["log", "info", "debug", "warn", "error"] as const;
const SETTLE_SECONDS = 0.05;
const { setTimeout, setInterval, clearTimeout } = globalThis;

function replaceEnv(env: Readonly<Record<string, string>>): void {
  const current = Deno.env.toObject();
  for (const name in current) if (!Object.hasOwn(env, name)) attempt(() => Deno.env.delete(name));
  for (const name in env) if (current[name] !== env[name]) Deno.env.set(name, env[name]);
}

/** Whether the event loop runs dry at once, which is when Deno announces an unload. */
function becomesIdle(): Promise<boolean> {
  return new Promise((resolve) => {
    const onIdle = (event: Event): void => {
      event.preventDefault();
      clearTimeout(timer);
      resolve(true);
    };
    const timer = setTimeout(() => {
      removeEventListener("beforeunload", onIdle);
      resolve(false);
    }, SETTLE_SECONDS * 1000);
    Deno.unrefTimer(timer);
    addEventListener("beforeunload", onIdle, { once: true });
  });
}

/** Where test code runs, and who hears from it. */
export interface Surroundings {
  env: Readonly<Record<string, string>>;
  cwd: string;
  onPrint(text: string): void;
  /** An exception or a rejection that nothing caught. */
  onStrayError(error: unknown): void;
}

/** Gives test code the lane's process for a while, and takes back what it changed. */
export class Containment {
  readonly #timers = new Set<ReturnType<typeof setTimeout>>();
  readonly #hasLiveTimer = watchTimers();
  readonly #umask = Deno.umask();
  readonly #onError: (event: Event) => void;

  constructor({ env, cwd, onPrint, onStrayError }: Surroundings) {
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
        this.#timers.add(timer);
        return timer;
      },
    });
  }

  /** Cancels the timers that test code has left. */
  clearTimers(): void {
    for (const timer of this.#timers) clearTimeout(timer);
    this.#timers.clear();
  }

  /** Lets pending work finish, and tells whether it has. If not, the lane must not be used again. */
  async release(): Promise<boolean> {
    this.clearTimers();
    const isIdle = await becomesIdle();
    // A rejection is reported only on a later turn of the loop than the one that caused it.
    if (!isIdle) await new Promise<void>((resolve) => after(0, resolve));
    this.clearTimers();
    removeEventListener("error", this.#onError);
    removeEventListener("unhandledrejection", this.#onError);
    Deno.umask(this.#umask);
    Deno.chdir("/");
    return !this.#hasLiveTimer() && isIdle;
  }
}
