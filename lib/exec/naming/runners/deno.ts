import { basename } from "node:path";
import { fileURLToPath } from "node:url";
import { attempt, displayPath } from "../../../base/files.ts";
import { RemoteMemory } from "../../../process/linux/remote_memory.ts";
import { anyOf, type NamingContext, type TestRunner } from "../runner.ts";
import { awaitSleep, stackOf, threadsOf } from "../threads.ts";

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

/**
 * The test threads that a thread for asynchronous file work may be serving. It has the address of its test's runtime
 * in a thread-local variable, and those lie at the same distance from the top of every stack.
 */
function modulesServedBy(helper: BigUint64Array, pid: number): string[] {
  const workers = threadsOf(pid).flatMap((id) => {
    const stack = stackOf(pid, id);
    const url = moduleOn(stack, pid);
    const shared = helper.filter((word, at) => isAddress(word) && word === stack[stack.length - helper.length + at]);
    // The helper's frames use that address too. They do not use what is shared by chance, such as malloc's arena.
    return url ? { url, shared: helper.filter((word) => shared.includes(word)).length } : [];
  });

  const most = Math.max(...workers.map(({ shared }) => shared));
  return workers.filter(({ shared }) => shared === most).map(({ url }) => url);
}

/** `deno test` runs each file in a thread of one process. Only that thread's stack says which file it is. */
export function denoTest({ cwd }: NamingContext): TestRunner {
  return {
    hosts: /^deno/,

    inside({ pid, id, argv: [program, ...args] }) {
      const subcommand = args.find((word) => !word.startsWith("-"));
      if (!basename(program).startsWith("deno") || subcommand !== "test" || id === pid) return undefined;

      awaitSleep(pid, id);
      const stack = stackOf(pid, id);
      const own = moduleOn(stack, pid);
      const urls = own ? [own] : modulesServedBy(stack, pid);
      return anyOf(urls.map((url) => displayPath(fileURLToPath(url), cwd)));
    },
  };
}
