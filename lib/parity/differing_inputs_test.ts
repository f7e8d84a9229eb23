import assert from "node:assert/strict";
import { Shrinker } from "./differing_inputs.ts";
import { PairJudge } from "./pair.ts";

Deno.test("shrinking stops when its time is up, and says so", async () => {
  const repoRoot = Deno.makeTempDirSync();
  using _ = { [Symbol.dispose]: () => Deno.removeSync(repoRoot, { recursive: true }) };
  Deno.writeTextFileSync(`${repoRoot}/input`, "some long input");

  const config = { env: { set: {} }, targets: { old: { cmd: ["old"] }, new: { cmd: ["new"] } } };
  const judge = new PairJudge({ repoRoot, config });
  const terms = { repoRoot, cwd: repoRoot, mutationSeed: 1, signal: new AbortController().signal };
  const shrinker = new Shrinker(judge, terms, { eachCause: 0.05, wholeRun: 0.05 });

  const input = { file: `${repoRoot}/input` };
  const finished = (name: string, exit_code: number) => ({
    variant: { stem: "test_x", caseName: "input", input, meta: { compare: true }, target: { name } },
    outcome: { problems: [], observations: [{ step: "step 1", values: { exit_code } }] },
    seconds: 0,
  });
  const slowTrial = () => new Promise((resolve) => setTimeout(resolve, 60, finished("old", 0).outcome));
  const detailsFor = async (code: number) => {
    const pair = [finished("old", 0), finished("new", code)];
    const { problems } = await shrinker.report({ pair, divergence: judge.judge(...pair).divergence }, slowTrial);
    return problems[0].details;
  };

  assert.match(await detailsFor(1), /^input: some long input \(15 bytes, all of input; stopped early after /);
  assert.match(await detailsFor(2), /not shrunk: the run's .* for shrinking are spent/);
});
