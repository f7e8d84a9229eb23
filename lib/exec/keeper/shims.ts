// The rules where there is no kernel guard: a shim at the front of PATH stands for each program that they name.
import { attempt, removeTree } from "../../base/files.ts";
import { entryCommand } from "../../base/locate.ts";
import { makeRunDir } from "../../pool/run_dir.ts";
import { lineage } from "../../process/ancestry.ts";
import { DEFAULT_PATH, findProgram } from "../../process/find_program.ts";
import { localViewpoint, Policy } from "../../safety/policy.ts";
import { writeShims } from "../../safety/shims.ts";
import { describeProcess } from "../../safety/violations.ts";
import { TestNames } from "../naming/test_names.ts";
import type { NamedProblem, Orders } from "../protocol.ts";
import { Mocks } from "./mocks.ts";
import { prohibitedProblem } from "./rules.ts";

/** As the keeper's first argument, this makes it judge one call for a shim. */
const CHECK_FLAG = "--check";

/** What the check is told. */
interface CheckOrders extends Orders {
  keeperPid: number;
  startedAt: number;
}

/** The command that a shim runs. It keeps the caller's PATH, and takes the rest of what Deno needs from here. */
function checkCommand(folder: string): string[] {
  const kept = ["HOME", "DENO_DIR", "XDG_CACHE_HOME"].filter((name) => Deno.env.has(name));
  const env = [...kept.map((name) => `${name}=${Deno.env.get(name)}`), "DENO_NO_UPDATE_CHECK=1"];
  const clean = ["/bin/sh", "-c", `exec /usr/bin/env -i PATH="$PATH" "$@"`, "sh", ...env];
  return [...clean, ...entryCommand("keeper"), CHECK_FLAG, folder];
}

/** Puts the shims on this process's PATH, for the command to inherit. */
export class Shims implements Disposable {
  readonly #folder = makeRunDir();

  constructor(orders: Orders, policy: Policy) {
    const checkOrders: CheckOrders = { ...orders, keeperPid: Deno.pid, startedAt: Date.now() };
    Deno.writeTextFileSync(`${this.#folder}/orders.json`, JSON.stringify(checkOrders));
    Deno.writeTextFileSync(`${this.#folder}/journal`, "");

    writeShims(policy, `${this.#folder}/shims`, checkCommand(this.#folder));
    Deno.env.set("PATH", `${this.#folder}/shims:${Deno.env.get("PATH") ?? DEFAULT_PATH}`);
  }

  /** What they have blocked. */
  problems(): NamedProblem[] {
    const lines = attempt(() => Deno.readTextFileSync(`${this.#folder}/journal`))?.split("\n").slice(0, -1);
    return lines?.map((line) => JSON.parse(line) as NamedProblem) ?? [{
      kind: "error",
      summary: "the command deleted badguys's shims, so prohibited commands may have run",
      fix: `keep it from emptying the temporary folder, or set TMPDIR for it alone: -- env TMPDIR=... COMMAND`,
    }];
  }

  [Symbol.dispose](): void {
    attempt(() => removeTree(this.#folder));
  }
}

/** Judges a call that a shim has caught, and tells whether it may go ahead. */
export function checkForShim(folder: string, argv: readonly string[]): boolean {
  const orders = JSON.parse(Deno.readTextFileSync(`${folder}/orders.json`)) as CheckOrders;
  const mocks = new Mocks(orders, orders.startedAt);
  const searchPath = Deno.env.get("PATH")!.split(":").filter((one) => one !== `${folder}/shims`).join(":");

  const view = { ...localViewpoint(Deno.cwd(), searchPath), excuses: mocks.excuses };
  const path = findProgram(argv[0], searchPath, Deno.cwd());
  const verdict = new Policy(orders.policy).judge({ path, name: argv[0], args: () => argv.slice(1) }, view);
  if (!verdict) return true;

  // The first is the shim itself.
  const parents = lineage(Deno.ppid, orders.keeperPid).slice(1).map(describeProcess);
  const problem = { ...prohibitedProblem(verdict, argv, parents), test: new TestNames(orders).guess(Deno.ppid) };
  Deno.writeTextFileSync(`${folder}/journal`, `${JSON.stringify(problem)}\n`, { append: true });
  console.error(`${argv[0]}: blocked by badguys (rule "${verdict.rule}")`);
  return false;
}
