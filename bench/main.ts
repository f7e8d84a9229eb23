// Runs the same work in badguys and its peers, and prints ratios. Name measures to run only those.
// By default it times the bundle, which is what every installed form runs; with --source, the checkout's cli.ts.
import { join } from "node:path";
import { messageOf } from "../lib/base/errors.ts";
import { BUNDLE_FLAGS, PERMISSIONS } from "../lib/base/locate.ts";
import { bundle } from "../packaging/bundle.ts";
import { fail, ROOT, workFolder } from "../packaging/deno.ts";
import { copyAndCommit, withAndWithoutFence } from "./fence.ts";
import { peakMegabytes, race, runOnce, works } from "./measure.ts";
import { PEERS, pythonWith } from "./peers.ts";
import { skeleton } from "./skeleton.ts";
import { CRAM_COMMANDS, Workloads } from "./workloads.ts";
import { wrappedBats, wrappedPytest } from "./wrapped_suite.ts";

const CAREFUL_SCRIPT = `trap 'rm -f t' EXIT; trap 'exit 143' TERM
sleep 0.02 || exit 1
for round in 1 2 3; do sort f > t && mv t f || exit 1; done`;

function row(measure: string, figure: string, detail = ""): void {
  console.log(`${measure.padEnd(70)}${figure.padStart(8)}  ${detail}`.trimEnd());
}

function ratio(measure: string, [ours, theirs]: number[]): void {
  row(measure, `${(ours / theirs).toFixed(2)}x`, `${ours.toFixed(3)} s against ${theirs.toFixed(3)} s`);
}

async function memory(measure: string, ...args: Parameters<typeof peakMegabytes>): Promise<void> {
  if (!await works(["/usr/bin/time", "-f", "%M", "true"])) return row(measure, "SKIP", "needs GNU time");
  row(measure, `${Math.round(await peakMegabytes(...args))} MB`);
}

/** A row for badguys and one for the skeleton, from one race. */
function ratios(measure: string, [ours, theirs, bare]: number[]): void {
  ratio(measure, [ours, theirs]);
  ratio("  the skeleton, the same", [bare, theirs]);
}

const CORES = navigator.hardwareConcurrency;
const FALSE = ["/bin/false"];

const MEASURES: Readonly<Record<string, (work: Workloads) => Promise<void>>> = {
  async peers(work) {
    for (const { name, tests, needs, prepare } of PEERS) {
      const measure = `${tests} TOML tests, default jobs, against ${name}`;
      const peer = await prepare(work.newFolder(), tests);
      if (!peer) {
        row(measure, "SKIP", `needs ${needs}`);
        continue;
      }

      const ours = work.failing("toml", tests);
      if (name !== PEERS[0].name) ratio(measure, await race(3, ours, peer));
      else ratios(measure, await race(7, ours, peer, skeleton(work.newFolder(), tests, CORES, FALSE)));
    }
  },
  async cram(work) {
    const measure = "200 cram files, default jobs, against cram";
    const python = await pythonWith("cram");
    if (!python) return row(measure, "SKIP", "needs python3-cram");

    const bare = skeleton(work.newFolder(), 200, CORES, ["sh", "-c", CRAM_COMMANDS]);
    ratios(measure, await race(7, ...work.cramFiles(200, python), bare));
  },
  async floor(work) {
    const ours = work.failing("ts", 1000, "--jobs", "1", "--fence", "off");
    const times = await race(7, ours, work.floor(), skeleton(work.newFolder(), 1000, 1, FALSE));
    ratios("1000 TypeScript tests, --jobs 1, no fence, against the floor", times);
  },
  async startup(work) {
    const ours = [work.failing("toml", 1), work.failing("ts", 1)];
    const [toml, ts, empty, bare] = await race(21, ...ours, work.empty(), skeleton(work.newFolder(), 1, 1, FALSE));
    ratios("One TOML test against an empty deno run", [toml, empty, bare]);
    ratio("One TypeScript test against an empty deno run", [ts, empty]);
  },
  async pick(work) {
    for (const [language, name] of [["toml", "TOML"], ["ts", "TypeScript"]] as const) {
      const alone = work.failing(language, 1);
      const picked = { ...work.failing(language, 1000, `badguys/tests/test_00500.${language}`), proof: alone.proof };
      ratio(`One ${name} test picked out of 1000, against a suite of one`, await race(21, picked, alone));
    }
  },
  async scale(work) {
    for (const [language, name] of [["toml", "TOML"], ["ts", "TypeScript"]] as const) {
      const large = work.failing(language, 10_000);
      ratio(`10,000 ${name} tests against 1000: time`, await race(3, large, work.failing(language, 1000)));
      await memory(`10,000 ${name} tests: the largest process`, large);
    }
  },
  async guard(work) {
    const script = "i=0; while [ $i -lt 1000 ]; do /bin/true; i=$((i + 1)); done";
    const times = await race(7, work.shellStep(script, "kernel"), work.shellStep(script, "portable"));
    ratio("1000 processes in a step, kernel guard against portable", times);
  },
  async fence(work) {
    ratio(
      "1000 TOML tests, with the fence against without",
      await race(7, ...withAndWithoutFence(work.failing("toml", 1000))),
    );
    ratio("Copying and committing 400 files, the same", await race(7, ...withAndWithoutFence(copyAndCommit(work))));
  },
  async output(work) {
    const half = "yes 'a line of ordinary output' | head -c 150000000";
    const step = work.shellStep(`${half}; echo needle; ${half}`, "kernel", 'stdout = "needle"');
    await memory("A step that prints 300 MB: the largest process", step);
  },
  async exec(work) {
    const bats = "140 bats tests under badguys exec, against bare";
    if (await works(["bats", "--version"])) ratio(bats, await race(9, ...wrappedBats(work.newFolder(), work.badguys)));
    else row(bats, "SKIP", "needs bats");

    const pytest = "140 pytest tests under badguys exec, against bare";
    const python = await pythonWith("pytest");
    if (python) ratio(pytest, await race(9, ...wrappedPytest(work.newFolder(), work.badguys, python)));
    else row(pytest, "SKIP", "needs python3-pytest");
  },
  async sweep(work) {
    const { swept, alone } = work.sweep(CAREFUL_SCRIPT, "--jobs", "1");
    const points = Number((await runOnce(swept)).output.match(/(\d+) points/)![1]);
    const [whole, startup, own] = await race(5, swept, work.failing("toml", 1), alone);
    ratio(`A sweep's time for each of ${points} points, --jobs 1, against the command`, [
      (whole - startup) / points,
      own,
    ]);
  },
};

const names = Deno.args.filter((arg) => arg !== "--source");
const unknown = names.find((name) => !Object.hasOwn(MEASURES, name));
if (unknown) fail(`no measure "${unknown}"\nfix: name any of ${Object.keys(MEASURES).join(", ")}`);

const root = workFolder("badguys-bench-");
try {
  const fromSource = Deno.args.includes("--source");
  if (!fromSource) await bundle(join(root, "bundle"));
  const program = fromSource
    ? ["--no-prompt", ...PERMISSIONS, join(ROOT, "cli.ts")]
    : [...BUNDLE_FLAGS, join(root, "bundle", "cli.js")];
  const work = new Workloads(root, [Deno.execPath(), "run", ...program]);
  console.log(`Deno ${Deno.version.deno}, ${Deno.build.target}, ${CORES} cores`);
  for (const name of names.length > 0 ? names : Object.keys(MEASURES)) await MEASURES[name](work);
} catch (error) {
  fail(messageOf(error));
}
