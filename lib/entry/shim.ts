// Judges one call that a PATH shim has caught. Exit code 0 lets the shim run the real program.
import { entryArgs } from "../base/locate.ts";
import { lineage } from "../process/ancestry.ts";
import { recordGuardProblem } from "../safety/journal.ts";
import { localViewpoint, Policy } from "../safety/policy.ts";
import { SHIM_BLOCKED, type ShimOrders } from "../safety/shims.ts";
import { describeProcess, violationProblem } from "../safety/violations.ts";

const [ordersFile, ...argv] = entryArgs();
const { policy, journal, lanePid } = JSON.parse(Deno.readTextFileSync(ordersFile)) as ShimOrders;
const verdict = new Policy(policy).judge({ name: argv[0], args: () => argv.slice(1) }, localViewpoint("/", ""));
if (verdict) {
  // The first is the shim itself.
  const parents = lineage(Deno.ppid, lanePid).slice(1).map(describeProcess);
  recordGuardProblem(journal, violationProblem({ ...verdict, argv, parents }));
  console.error(`${argv[0]}: blocked by badguys (rule "${verdict.rule}")`);
  Deno.exit(SHIM_BLOCKED);
}
