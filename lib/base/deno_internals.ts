// All that badguys relies on in Deno without a documented API. The test beside this file fails when any of it changes.

/** What `setTimeout` and `setInterval` return. */
export interface Timer {
  _destroyed?: boolean;
}

/** The pool of threads on which Deno parses modules and does asynchronous file operations. Idle ones end. */
export const THREAD_POOL = { size: 32, threadName: "tokio-runtime-w", idleSeconds: 10 } as const;

type TimerMethod = (this: Timer, ...args: unknown[]) => unknown;

/**
 * Lets this thread's event loop run dry while a worker lives. Deno has only an unnamed method for it, which its
 * node:worker_threads uses at three times the start-up cost. Without it, a lane that ran test code is never reused.
 */
export function unrefWorker(worker: Worker): void {
  const key = Object.getOwnPropertySymbols(Worker.prototype).find((symbol) => symbol.description === undefined);
  const method: unknown = key && Reflect.get(worker, key);
  if (typeof method === "function") method.call(worker, false);
}

/**
 * Calls `listener` with every timer that is started from now on. Wrapping the global functions would miss
 * `node:timers`, so this wraps the one method that starts them all.
 */
export function onTimerStart(listener: (timer: Timer) => void): void {
  const sample = setTimeout(() => {});
  clearTimeout(sample);

  const methods: Record<string | symbol, TimerMethod> = Object.getPrototypeOf(sample);
  const createTimer = Object.getOwnPropertySymbols(methods).find(({ description }) => description === "createTimer");
  // Failing that, `unref` shows at least the timers that an idle event loop would hide.
  const key = createTimer ?? "unref";
  const original = methods[key];
  if (typeof original !== "function") return;

  methods[key] = function (...args): unknown {
    listener(this);
    return original.apply(this, args);
  };
}

/** Whether a timer is still to fire. */
export function isTimerPending(timer: Timer): boolean {
  return timer._destroyed === false;
}

/** Whether Deno refused a path that only `--allow-all` opens. Only the wording tells that from other refusals. */
export function needsAllPermissions(error: unknown): boolean {
  return error instanceof Deno.errors.NotCapable && error.message.includes("all access");
}

/** Whether an import failed for needing the network or another import map. Only the wording tells. */
export function isImportOutOfReach(error: unknown): boolean {
  return error instanceof Error && /not in import map|--no-remote/.test(error.message);
}

/** Deno knows no name for a real-time signal. When one ends a child, it throws an error that holds the number. */
export function unnamedSignalIn(error: unknown): number | undefined {
  return Number(String(error).match(/Invalid signal: (\d+)/)?.[1]) || undefined;
}

/** Lets the event loop run dry while a `nonblocking` foreign function has not returned. */
export function unrefOperation(promise: Promise<unknown>): void {
  Reflect.get(Deno, Reflect.get(Deno, "internal")).core.unrefOpPromise(promise);
}

const SURPLUS = { type: { struct: ["u8"] }, value: new Uint8Array(1) } as const;

/**
 * Binds a C function without the stub that Deno compiles for it, which takes 0.4 ms and spares each call 0.4 µs.
 * Deno compiles none for a function that takes a struct, and C ignores a surplus argument.
 */
export function bindWithoutStub(library: string, name: string, signature: Deno.ForeignFunction): unknown {
  const padded = { ...signature, parameters: [...signature.parameters, SURPLUS.type] };
  const call = Deno.dlopen(library, { [name]: padded }).symbols[name] as ((...args: unknown[]) => unknown) | null;
  return call && ((...args: unknown[]): unknown => call(...args, SURPLUS.value));
}
