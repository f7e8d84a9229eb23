import { dirname } from "node:path";
import { displayPath, isFolder } from "../../../base/files.ts";
import { CALLS } from "../../../process/linux/call_table.ts";
import type { Watchlist } from "../../../process/linux/filter.ts";
import { readPath } from "../../../process/linux/held_call.ts";
import { commandOf, processInfo } from "../../../process/linux/procfs.ts";
import { anyOf, type NamingContext, type TestRunner } from "../runner.ts";
import { processOf } from "../threads.ts";

const SNAPSHOT = /^(.*)\/__snapshots__(\/[^/]+\.[cm]?[jt]sx?)\.snap$/;
const TEST_FILE = /\.(?:test|spec)\.[cm]?[jt]sx?$/;
const WORKER_SCRIPT = /\/tinypool\/|\/vitest\/dist\/workers\//;

/** Node's `existsSync` is `access(path, F_OK)`. arm64 has only the other call. */
const EXISTS: Watchlist = Deno.build.arch === "x86_64"
  ? [{ name: "access", when: { argument: 1, oneOf: [0] } }]
  : [{ name: "faccessat", when: { argument: 2, oneOf: [0] } }];

function isInstalled(folder: string): boolean {
  return isFolder(`${folder}/node_modules/vitest`) || (folder !== "/" && isInstalled(dirname(folder)));
}

/**
 * vitest sends each worker its file in a message, and leaves no trace of it in arguments or variables.
 * But the worker asks whether that file exists before it loads it, and then whether the file has snapshots.
 */
export function vitest({ cwd, argv }: NamingContext): TestRunner {
  // Other suites are spared these held calls.
  if (!isInstalled(cwd) && !argv.some((word) => word.includes("vitest"))) return {};

  /** By process, the file that each of its threads took last. */
  const files = new Map<number, Map<number, string>>();

  function fileFrom(path: string, pid: number, thread: number): string | undefined {
    if (SNAPSHOT.test(path)) return path.replace(SNAPSHOT, "$1$2");

    // Once a worker has its file, a question about another test file comes from a test.
    if (files.get(pid)?.has(thread)) return undefined;
    return thread !== pid || commandOf(pid).some((word) => WORKER_SCRIPT.test(word)) ? path : undefined;
  }

  return {
    holds: EXISTS,
    hosts: /^(?:node|bun|deno)/,

    observe(call) {
      const path = readPath(call, CALLS[call.name].target!);
      if (!SNAPSHOT.test(path) && !TEST_FILE.test(path)) return;

      const pid = processOf(call.pid);
      const file = fileFrom(path, pid, call.pid);
      if (file) files.set(pid, (files.get(pid) ?? new Map()).set(call.pid, displayPath(file, cwd)));
    },

    inside({ pid, id, argv }) {
      // The id of a worker that has ended may go to any other process.
      if (!argv.some((word) => /vitest|tinypool/.test(word))) return undefined;

      // The threads that do Node's asynchronous file work serve every worker of their process.
      const running = [...files.get(pid) ?? []].filter(([thread]) => processInfo(thread) !== undefined);
      return files.get(pid)?.get(id) ?? anyOf(running.map(([, file]) => file));
    },
  };
}
