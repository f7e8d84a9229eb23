// The events of `go test -json`.
import { dirname, join } from "node:path";
import { attempt } from "../../base/files.ts";
import type { TestCase } from "../model/test_case.ts";
import { isGoLogCall } from "../source/frames.ts";
import type { SourceLine, SourceTree } from "../source/source_tree.ts";

interface GoEvent {
  Action: string;
  Package?: string;
  Test?: string;
  Output?: string;
  ImportPath?: string;
  FailedBuild?: string;
}

const STATUSES: Record<string, TestCase["status"]> = { pass: "passed", fail: "failed", skip: "skipped" };
const BOOKKEEPING = /^\s*(?:=== (?:RUN|PAUSE|CONT|NAME)|--- (?:FAIL|PASS|SKIP):|(?:FAIL|PASS)\s*$|FAIL\t)/;

/** A crash ends the package's run, with its later tests never started. */
export const GO_CRASH = /^(?:panic|fatal error): .*/m;

function outputOf(events: readonly GoEvent[]): string {
  return events.map(({ Output = "" }) => Output).join("").split("\n").filter((line) => !BOOKKEEPING.test(line))
    .join("\n").trimEnd();
}

/** The first failed check, with its further lines. `folder` is that of the package. */
function messageIn(output: string, folder: string, tree: SourceTree): string {
  const crash = output.match(GO_CRASH)?.[0].replace(/ \[recovered.*/, "");
  const logged = [...output.matchAll(/^( *)(\S+\.go):(\d+)(?::\d+)?: ?(.*(?:\n\1[ \t]+\S.*)*)/gm)]
    .find(([, , name, line]) => !isGoLogCall({ file: join(folder, name), line: Number(line) }, tree))?.[4];
  const testify = output.match(/^\s+Error:\s+(.*(?:\n {8}\s{4,}\t.*)*)/m)?.[1];
  return (crash ?? testify ?? logged ?? output).trim().replace(/\n\s+/g, "\n") || "the test failed";
}

/** A package's folder, relative to the repo root. */
function folderOf(importPath: string, tree: SourceTree): string {
  const modules = tree.files.filter((file) => /(?:^|\/)go\.mod$/.test(file))
    .map((file) => ({ folder: dirname(file), name: tree.text(file).match(/^module\s+"?([^\s"]+)/m)?.[1] ?? "" }))
    .filter(({ name }) => `${importPath}/`.startsWith(`${name}/`))
    .sort((a, b) => b.name.length - a.name.length);

  return modules.length > 0 ? join(modules[0].folder, `.${importPath.slice(modules[0].name.length)}`) : importPath;
}

/** Where each function of a package's test files starts. */
export function testFunctionsIn(folder: string, tree: SourceTree): Map<string, SourceLine> {
  const files = tree.files.filter((file) => file.endsWith("_test.go") && dirname(file) === folder);

  return new Map(files.flatMap((file) =>
    tree.lines(file).flatMap((text, index) => {
      const name = text.match(/^func (\w+)/)?.[1];
      return name ? [[name, { file, line: index + 1 }] as const] : [];
    })
  ));
}

function casesOfPackage(unit: string, events: readonly GoEvent[], buildOutput: string, tree: SourceTree): TestCase[] {
  const functions = testFunctionsIn(unit, tree);
  const own = events.filter(({ Test }) => !Test);
  const byTest = Map.groupBy(events.filter(({ Test }) => Test), ({ Test }) => Test!);

  // A test that has no verdict was running when the process died.
  const statusOf = (its: readonly GoEvent[]): TestCase["status"] =>
    STATUSES[its.findLast(({ Action }) => Action in STATUSES)?.Action ?? "fail"];
  const failed = [...byTest].filter(([, its]) => statusOf(its) === "failed").map(([name]) => name);

  const cases = [...byTest].map(([selector, its]): TestCase => {
    const [status, top] = [statusOf(its), selector.split("/")[0]];
    const failsThroughStep = status === "failed" && failed.some((other) => other.startsWith(`${selector}/`));

    // Go prints the panic of a subtest under its outermost test, and some crashes under the package.
    const isLastFailure = selector === failed.at(-1);
    const crash = isLastFailure ? [byTest.get(top)!, own].map(outputOf).find((text) => GO_CRASH.test(text)) : undefined;
    const traceback = status === "failed" ? [...new Set([outputOf(its), crash ?? ""])].join("\n").trimEnd() : "";

    const { file = "", line } = functions.get(top) ?? {};
    const message = status === "failed" ? messageIn(traceback, unit, tree) : "";
    return {
      name: selector.replaceAll("/", " > "),
      file,
      line,
      status,
      message,
      traceback,
      unit,
      selector,
      failsThroughStep,
    };
  });
  if (failed.length > 0 || statusOf(own) !== "failed") return cases;

  // It does not compile, or its TestMain or an init function fails.
  const traceback = [buildOutput, outputOf(own)].join("\n").trim();
  const name = events[0].Package!;
  return [...cases, {
    name,
    file: "",
    status: "failed",
    message: messageIn(traceback, unit, tree),
    traceback,
    unit,
    isWholeFile: true,
  }];
}

/** The cases in the output of `go test -json`, both streams as one. Each one's `unit` is its package's folder. */
export function parseGoReport(output: string, tree: SourceTree): TestCase[] {
  const events: GoEvent[] = [];
  let plain = "";

  // Before Go 1.24, a build's errors and its verdict are plain text.
  for (const line of output.split("\n")) {
    const event = line.startsWith("{") ? attempt(() => JSON.parse(line) as GoEvent) : undefined;
    const unbuilt = line.match(/^FAIL\t(\S+) \[(?:build|setup) failed\]/)?.[1];

    if (event) events.push(event);
    else if (unbuilt) events.push({ Action: "fail", Package: unbuilt });
    else plain += `${line}\n`;
  }

  const builds = Map.groupBy(events, ({ ImportPath }) => ImportPath);

  return [...Map.groupBy(events.filter(({ Package }) => Package), ({ Package }) => Package!)].flatMap(([name, its]) => {
    const failedBuild = its.find(({ FailedBuild }) => FailedBuild)?.FailedBuild;
    const buildOutput = failedBuild ? outputOf(builds.get(failedBuild) ?? []) : plain;
    return casesOfPackage(folderOf(name, tree), its, buildOutput, tree);
  });
}
