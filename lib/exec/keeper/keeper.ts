// The keeper: the parent of the wrapped command, which raises the guards and outlives whatever ends the user's job.
import { Refusal } from "../../base/errors.ts";
import { isFile } from "../../base/files.ts";
import { DEFAULT_PATH, findProgram } from "../../process/find_program.ts";
import { ERRNO } from "../../process/libc.ts";
import type { Watchlist } from "../../process/linux/filter.ts";
import { Listener } from "../../process/linux/seccomp.ts";
import { preferQuickCalls } from "../../process/symbols.ts";
import { stderr } from "../../report/output.ts";
import { Channel } from "../channel.ts";
import { restoreNodeOptions } from "../node_options.ts";
import type { ExecResult, Orders } from "../protocol.ts";
import { restoreUpdateCheck } from "../update_check.ts";
import { CANNOT_START, startProblem } from "./command.ts";
import { Guards } from "./guards.ts";
import { Run, type ToFront } from "./run.ts";
import type { StartRequest } from "./starter.ts";
import { postWatchdog } from "./watchdog.ts";

/** Has the starter take the filter. Resolves to the listener's descriptor, or to why there is none. */
function raiseKernelGuard(starter: Worker, watchlist: Watchlist | undefined): Promise<number | string> {
  return new Promise((resolve, reject) => {
    starter.onmessage = ({ data }: MessageEvent<number | string>) => resolve(data);
    starter.onerror = reject;
    starter.postMessage({ type: "filter", watchlist } satisfies StartRequest);
  });
}

async function guard(orders: Orders, front: ToFront, starter: Worker): Promise<ExecResult> {
  const { argv: [name], cwd, safety } = orders;
  Deno.chdir(cwd);
  restoreUpdateCheck();
  restoreNodeOptions();
  const searchPath = Deno.env.get("PATH") ?? DEFAULT_PATH;
  // A file that is there but not executable gets a better message than "not found".
  const path = findProgram(name, searchPath, cwd) ?? findProgram(name, searchPath, cwd, isFile);

  using guards = new Guards(orders);
  const refusal = guards.judgeCommand(path);
  if (refusal) return { exitCode: 1, problems: [refusal], notes: [] };
  if (path === undefined) {
    return { exitCode: CANNOT_START.notFound, problems: [startProblem(name, path, ERRNO.ENOENT)], notes: [] };
  }

  const [raised, dismissWatchdog] = await Promise.all([
    raiseKernelGuard(starter, safety.mode === "portable" ? undefined : guards.watchlist),
    postWatchdog(),
  ]);
  if (typeof raised === "string") {
    if (safety.mode === "kernel") {
      await dismissWatchdog?.();
      throw new Refusal(
        `safety.mode is "kernel", but the kernel guard is not available: ${raised}`,
        `run on Linux with seccomp allowed, or accept the weaker guard with mode = "auto"`,
      );
    }
    stderr.line(guards.doWithoutKernel(raised));
  }

  const listener = typeof raised === "number" ? new Listener(raised) : undefined;
  front.send({ type: "starting" });
  // A relative path stays so, since a script sees it as $0.
  const exit = new Run(orders, front, guards, listener, starter, name.includes("/") ? name : path).finish();
  await dismissWatchdog?.();
  return { ...exit, ...guards.conclude() };
}

/** Does what the front asks over this descriptor. */
export async function keep(descriptor: number, starter: Worker): Promise<void> {
  preferQuickCalls();
  const front: ToFront = new Channel(descriptor);
  const orders = await front.next() as Orders | undefined;
  if (!orders) return;

  try {
    front.send({ type: "finished", result: await guard(orders, front, starter) });
  } catch (error) {
    if (!(error instanceof Refusal)) throw error;
    front.send({ type: "refused", message: error.message, fix: error.fix });
  }
}
