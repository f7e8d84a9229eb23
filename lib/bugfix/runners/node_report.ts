// Node's own JUnit names no file and counts a failing `todo` test as a failure, so the loop brings its own reporter.
import type { TestCase } from "../model/test_case.ts";
import { projectFile } from "../source/source_tree.ts";

/** A reporter module for `node --test`, which writes one `NodeEvent` a line. */
export const NODE_REPORTER = `export default async function* (events) {
  for await (const { type, data } of events) {
    if (!/^test:(?:start|pass|fail|stderr)$/.test(type)) continue;
    const error = data.details?.error;
    const cause = error?.cause ?? error;
    yield JSON.stringify({
      type, name: data.name, nesting: data.nesting, file: data.file, line: data.line,
      isExcused: [data.skip, data.todo].some((mark) => mark !== undefined && mark !== false),
      isSuite: data.details?.type === "suite",
      failureType: error?.failureType,
      message: data.message ?? (error && String(cause?.message ?? cause)),
      stack: cause?.stack,
    }) + "\\n";
  }
}
`;

interface NodeEvent {
  type: "test:start" | "test:pass" | "test:fail" | "test:stderr";
  name: string;
  nesting: number;
  file?: string;
  line?: number;
  /** Skipped, or marked `todo`. */
  isExcused: boolean;
  isSuite: boolean;
  failureType?: string;
  message?: string;
  stack?: string;
}

/** A file as a whole is a case of its own when it has no tests, or fails outside them. */
function wholeFile(file: string, event: NodeEvent, stderr: string): TestCase[] {
  if (event.type !== "test:fail" || event.failureType === "subtestsFailed") return [];

  const message = stderr.match(/^\w*Error\b.*/m)?.[0] ?? event.message ?? "the file does not load";
  return [{ name: file, file, status: "failed", message, traceback: stderr, isWholeFile: true }];
}

/** The cases in the reporter's output. */
export function parseNodeReport(text: string, repoRoot: string): TestCase[] {
  const events = text.split("\n").filter(Boolean).map((line) => JSON.parse(line) as NodeEvent);
  const fileOf = (path = ""): string => projectFile(path, repoRoot) ?? "";
  const stderr = Map.groupBy(events.filter(({ type }) => type === "test:stderr"), ({ file }) => fileOf(file));
  const open: string[] = [];

  return events.flatMap((event): TestCase[] => {
    if (event.type === "test:start") open.splice(event.nesting, Infinity, event.name);
    if (event.type !== "test:pass" && event.type !== "test:fail") return [];

    const file = fileOf(event.file);
    if (event.nesting === 0 && file && fileOf(event.name) === file) {
      return wholeFile(file, event, stderr.get(file)?.map(({ message }) => message).join("") ?? "");
    }

    const failsThroughStep = event.failureType === "subtestsFailed";
    if (event.isSuite && (event.type === "test:pass" || failsThroughStep)) return [];

    const titles = [...open.slice(0, event.nesting), event.name];
    const status = event.isExcused ? "skipped" : event.type === "test:pass" ? "passed" : "failed";
    const [message, traceback] = [(event.message ?? "").replace(/\n\s*\n/g, "\n"), event.stack ?? ""];
    return [{
      name: titles.join(" > "),
      file,
      line: event.line,
      status,
      message,
      traceback,
      failsThroughStep,
      selector: titles[0],
    }];
  });
}
