import { basename } from "node:path";
import { fileURLToPath } from "node:url";
import { attempt, displayPath } from "../../../base/files.ts";
import { commandOf } from "../../../process/linux/procfs.ts";
import { RemoteMemory } from "../../../process/linux/remote_memory.ts";
import type { NamingContext, TestRunner } from "../runner.ts";
import { THREAD_STARTS, ThreadOrigins } from "../thread_origins.ts";
import { awaitSleep, stackOf } from "../threads.ts";

const MODULE_URL = /^file:\/\/\/.*\.(?:[cm]?[jt]sx?)$/;
const URL_LENGTH = { least: 12n, most: 2048n } as const;

function isAddress(word: bigint): boolean {
  return word > 0xffffffffn && word < 1n << 48n;
}

/** The module that a stack refers to most. Rust keeps a string as its address, followed by its length. */
function moduleOn(stack: BigUint64Array, pid: number): string | undefined {
  const memory = new RemoteMemory(pid);
  const urls: string[] = [];

  for (let at = 0; at + 1 < stack.length; at++) {
    const length = stack[at + 1];
    if (length < URL_LENGTH.least || length > URL_LENGTH.most || !isAddress(stack[at])) continue;

    const text = attempt(() => memory.bytes(stack[at], Number(length)).toString()) ?? "";
    if (MODULE_URL.test(text)) urls.push(text);
  }
  return [...Map.groupBy(urls, (url) => url).values()].sort((a, b) => b.length - a.length)[0]?.[0];
}

function isDenoTest([program, ...args]: readonly string[]): boolean {
  return basename(program).startsWith("deno") && args.find((word) => !word.startsWith("-")) === "test";
}

/**
 * `deno test` runs each file in a thread of one process. Only that thread's stack says which file it is. The thread
 * starts others for its asynchronous file work and its Workers.
 */
export function denoTest({ cwd }: NamingContext): TestRunner {
  const origins = new ThreadOrigins();

  return {
    hosts: /^deno/,
    holds: THREAD_STARTS,

    observe(call) {
      if (isDenoTest(commandOf(call.pid))) origins.note(call);
    },

    inside({ pid, id, argv }) {
      if (!isDenoTest(argv) || id === pid) return undefined;

      // Without the kernel guard no start of a thread is seen.
      const thread = origins.branchOf(pid, id) ?? id;
      awaitSleep(pid, thread);
      const url = moduleOn(stackOf(pid, thread), pid);
      return url && displayPath(fileURLToPath(url), cwd);
    },
  };
}
