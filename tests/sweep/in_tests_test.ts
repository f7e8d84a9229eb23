import assert from "node:assert/strict";
import { assertFailed, assertHas, assertPassed } from "../support/assertions.ts";
import { suite, TempProject, tsTest } from "../support/project.ts";
import { ON_LINUX } from "./support.ts";

const sorting = (extra: string) =>
  `[[steps]]
write = "f"
content = "b\\na\\n"

[[steps]]
argv = ["sort", "-o", "f", "f"]
faults = ["disk"]
${extra}
`;

const locking = (extra: string) =>
  `[[steps]]
shell = "mkdir lock && rmdir lock"
faults = ["signal"]
accept = ["litter"]
${extra}
`;

const speaking = (output: string) =>
  `[[steps]]
shell = "cat /dev/null 2>&- || { printf 'a ' >&2; printf 'b '; printf c >&2; exit 1; }"
faults = ["spawn"]
after_fault = [{ faulted = "failed", stdout.equals = "b " }, { faulted = "failed", output.equals = "${output}" }]
`;

Deno.test("faults in tests", ON_LINUX, async (t) => {
  using project = new TempProject(suite('suite.workdir = "scratch"', {
    "test_finding.toml": sorting(""),
    "test_accepted.toml": sorting('accept = ["data_loss"]\n[[steps]]\nfile = "f"\ncontent.equals = "a\\nb\\n"'),
    "test_invariant.toml": sorting('accept = ["data_loss"]\n[[steps.after_fault]]\nfile = "f"\ncontent = "a"'),
    "test_wrong_invariant.toml": sorting('[[steps.after_fault]]\npath_exists = "never"'),
    "test_faulted.toml": sorting(
      'accept = ["data_loss:f"]\nafter_fault = [{ faulted = "succeeded", stderr = "never" }, ' +
        '{ faulted = "failed", output = "sort: " }, { faulted = "any", stderr = "No space" }]',
    ),
    "test_order.toml": speaking("a b c"),
    "test_wrong_order.toml": speaking("b a c"),
    "test_lock_accepted.toml": locking(""),
    "test_tmp_litter.toml": '[[steps]]\nshell = "echo a > $TMPDIR/t && rm $TMPDIR/t"\nfaults = ["signal"]\n',
    "test_lock_stuck.toml": locking('recover = "true"'),
    "test_lock_recovered.toml": locking('recover = "rmdir {{scratch}}/lock"\ncheck = "test ! -e lock"'),
    "test_in_repo.toml": 'workdir = "repo"\n[[steps]]\nargv = ["true"]\nfaults = ["stdout"]\n',
    "test_no_points.toml": '[[steps]]\nargv = ["true"]\nfaults = ["disk"]\n',
    ...tsTest(
      "test_code",
      `run: (ctx) => [
        { argv: ["sh", "-c", "for n in $(seq 600); do echo $n > $TMPDIR/../beat; sleep 0.05; done"], background: "noise" },
        { argv: ["sh", "-c", "sleep 0.2 && echo a > g"], faults: ["disk", "spawn"], accept: ["litter"],
          afterFault: [{ name: "has text", fn() {
            for (const { name } of Deno.readDirSync(ctx.scratch)) {
              if (!Deno.readTextFileSync(ctx.scratch + "/" + name)) throw Error(name + " is empty");
            }
          } }] },
      ]`,
    ),
  }));
  const report = await project.report(["--junit", "report.xml"]);

  await t.step("a finding is a failure of kind fault, in every report", () => {
    assertFailed(
      report.test("test_finding"),
      "fault",
      "data_loss: when write 1 to f failed",
      "--only data_loss:disk:write:f:1",
    );
    assertHas(project.read("report.xml"), '<failure type="fault" message="data_loss: when write 1 to f');
  });
  await t.step("accept waives a kind, and later steps see only the clean run", () => {
    assertPassed(report.test("test_accepted"));
    assertHas(report.test("test_accepted").notes!.join("\n"), "swept 2 points", "accepted 1 data_loss finding");
  });
  await t.step("after_fault steps are checked after each fault, and after none", () => {
    assertFailed(report.test("test_invariant"), "fault", "after_fault: when write 1 to f", 'does not contain "a"');
    assertFailed(report.test("test_wrong_invariant"), "fault", "the clean run must pass", "never does not exist");
  });
  await t.step("faulted checks the faulted run, if it ended that way", () => {
    assertFailed(report.test("test_faulted"), "fault", "when create 1 of f failed with EIO", "after_fault 3 of 3");
    assert.equal(report.test("test_faulted").problems.length, 1);
  });
  await t.step("its output is in the order written", () => {
    assertPassed(report.test("test_order"));
    assertFailed(report.test("test_wrong_order"), "fault", "after_fault 2 of 2");
  });
  await t.step("a step with basic faults keeps its verdict, unless it asks about recovery", () => {
    assertPassed(report.test("test_lock_accepted"));
    assertHas(report.test("test_tmp_litter").notes!.join("\n"), "not counted, with these faults: litter");
    assertPassed(report.test("test_tmp_litter"));
    assertFailed(report.test("test_lock_stuck"), "fault", "stuck: ", "the next run exited 1");
    assertPassed(report.test("test_lock_recovered"));
  });
  await t.step("functions work there, and a background command is neither faulted nor a leak", () => {
    assertFailed(report.test("test_code"), "fault", "when write 1 to g", "has text", "g is empty");
    assertHas(report.test("test_code").notes!.join("\n"), "swept 3 points");
    assert.ok(report.test("test_code").problems.every(({ message }) => message.startsWith("after_fault")));
  });
  await t.step("what cannot be swept fails", () => {
    assertFailed(report.test("test_in_repo"), "error", "must work in scratch");
    assertFailed(report.test("test_no_points"), "fault", "no points to sweep");
  });
  await t.step("--only replays one point", async () => {
    const replayed = (await project.report(["-j", "1", "-k", "finding", "--only", "data_loss:disk:write:f:1"])).test(
      "test_finding",
    );
    assertFailed(replayed, "fault", "left f empty");
    assert.deepEqual(replayed.notes, ["swept 1 point"]);
  });
  await t.step("without the kernel guard it fails by name", async () => {
    project.write({ "badguys/config.toml": 'suite.workdir = "scratch"\nsafety.mode = "portable"' });
    assertFailed(
      (await project.report(["-j", "1", "-k", "accepted"])).test("test_accepted"),
      "fault",
      "the disk fault needs the kernel guard",
    );
  });
});
