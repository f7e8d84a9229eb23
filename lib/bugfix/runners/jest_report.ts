// The JSON report that jest writes, and that vitest writes in the same form.
import { relative } from "node:path";
import { escapeRegExp } from "../../base/text.ts";
import * as z from "../../deps/zod.ts";
import type { TestCase } from "../model/test_case.ts";
import type { SourceTree } from "../source/source_tree.ts";
import type { TestInvocation } from "./invocation.ts";
import { warnOfLinkedPackages } from "./package_json.ts";
import type { TestTool } from "./runner.ts";

const reportSchema = z.object({
  testResults: z.array(z.object({
    name: z.string(),
    status: z.string(),
    message: z.string().optional(),
    assertionResults: z.array(z.object({
      ancestorTitles: z.array(z.string()),
      title: z.string(),
      status: z.string(),
      failureMessages: z.array(z.string()).nullish(),
      location: z.object({ line: z.number() }).nullish(),
    })),
  })),
});

/** An error's own words: all before its stack, less jest's heading. */
function messageIn(text: string): string {
  const [words] = text.split(/\n\s+at /);
  return words.replace(/^\s*● .*/, "").trim().replace(/\n\s*\n/g, "\n") || "the test failed";
}

/** The cases of a report. */
export function parseJestReport(json: string, repoRoot: string): TestCase[] {
  return reportSchema.parse(JSON.parse(json)).testResults.flatMap((result) => {
    const file = relative(repoRoot, result.name);

    const cases = result.assertionResults.map((test): TestCase => {
      const titles = [...test.ancestorTitles.filter(Boolean), test.title];
      const traceback = test.failureMessages?.join("\n\n") ?? "";
      const status = test.status === "passed" || test.status === "failed" ? test.status : "skipped";

      return {
        name: titles.join(" > "),
        file,
        line: test.location?.line,
        status,
        message: status === "failed" ? messageIn(traceback) : "",
        traceback,
        selector: titles.map(escapeRegExp).join(" (?:> )?"),
      };
    });
    if (result.status !== "failed" || cases.some(({ status }) => status === "failed")) return cases;

    // It did not load, or one of its hooks threw.
    const traceback = result.message || "the file failed outside its tests, as when a beforeAll hook throws";
    return [...cases, {
      name: file,
      file,
      status: "failed",
      message: messageIn(traceback),
      traceback,
      isWholeFile: true,
    }];
  });
}

/** How one of the two tools is started. */
interface JestLikeCommand {
  command: readonly string[];
  /** The flags that make it write its report to `{{report}}`, and run every test once. */
  reportFlags: readonly string[];
  /** The argument that picks the tests at a path, which is relative to the repo root. */
  filterFor(path: string): string;
}

/** A tool that takes paths and `-t`, and writes this report. */
export function jestLikeTool({ command, reportFlags, filterFor }: JestLikeCommand, tree: SourceTree): TestTool {
  const run = async (invocation: TestInvocation, selection: readonly string[]): Promise<TestCase[]> => {
    const argv = [...command, ...selection, ...reportFlags];
    const result = await invocation.reportAs(argv, (json) => parseJestReport(json, tree.root));
    return invocation.accept(result, result.cases);
  };

  const select = (tests: readonly TestCase[]): string[] => {
    const files = [...new Set(tests.map(({ file }) => filterFor(file)))];
    if (tests.some(({ selector }) => !selector)) return files;
    return [...files, "-t", `^ ?(?:${tests.map(({ selector }) => selector).join("|")})$`];
  };

  return {
    run(invocation) {
      warnOfLinkedPackages(invocation, tree);
      return run(invocation, invocation.relativePath ? [filterFor(invocation.relativePath)] : []);
    },
    runOnly: (invocation, tests) => run(invocation, select(tests)),
    rerunCommand: (test) => [...command, ...select([test])],
  };
}
