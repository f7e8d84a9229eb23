// The output of `cargo test --message-format=json`. Cargo's messages are JSON; those of the tests are text.
import { basename, dirname, join, relative } from "node:path";
import { attempt } from "../../base/files.ts";
import type { TestCase } from "../model/test_case.ts";
import type { SourceTree } from "../source/source_tree.ts";

interface CargoMessage {
  reason: string;
  manifest_path: string;
  target: { kind: string[]; name: string; src_path: string };
  executable?: string | null;
  message?: { level: string; message: string; rendered: string; spans: unknown[] };
}

/** One test program, or the doctests of one crate. */
interface CargoTarget {
  /** The flags that make cargo run it alone, as JSON. */
  unit: string;
  /** Its top file, relative to the repo root. */
  file: string;
}

const HEADING = /^ +(?:Running .*\((.+)\)|Doc-tests (\S+))$/;
const RESULT =
  /test (\S+|\S+ - .*?\(line \d+\))(?: - (?:should panic|compile fail|compile))? \.\.\. (ok|FAILED|ignored)\b/g;
const STATUSES: Record<string, TestCase["status"]> = { ok: "passed", FAILED: "failed", ignored: "skipped" };

function targetOf({ manifest_path, target }: CargoMessage, isDoc: boolean, root: string): CargoTarget {
  const kind = ["bin", "test", "example", "bench"].find((kind) => target.kind.includes(kind));
  const flags = isDoc ? ["--doc"] : kind ? [`--${kind}`, target.name] : ["--lib"];
  const unit = JSON.stringify(["--manifest-path", relative(root, manifest_path), ...flags]);
  return { unit, file: relative(root, target.src_path) };
}

/** The file of `a::b::name` is that of the innermost module that has one. */
function placeOf(path: string, top: string, tree: SourceTree): Pick<TestCase, "file" | "line"> {
  const modules = path.split("::");
  const name = modules.pop();
  let [file, folder] = [top, dirname(top)];

  for (const module of modules) {
    folder = join(folder, module);
    file = tree.find(`${folder}.rs`) ?? tree.find(`${folder}/mod.rs`) ?? file;
  }

  const index = tree.lines(file).findLastIndex((line) => line.includes(`fn ${name}(`));
  return { file, line: index < 0 ? undefined : index + 1 };
}

function messageIn(output: string): string {
  const panic = output.match(/panicked at .*:\n([^]*?)(?=\nstack backtrace:|\nnote: |$)/)?.[1];
  return (panic ?? output.trim().split("\n")[0]).trim() || "the test failed";
}

function casesOfTarget({ unit, file }: CargoTarget, text: string, tree: SourceTree): TestCase[] {
  // What follows the first "failures:" is the tests' own output, and could hold anything.
  const [results] = text.split(/^failures:$/m);
  const details = text.slice(results.length).replace(/\nfailures:\n(?: {4}.*\n)+\ntest result: [^]*$/, "");
  const [, ...parts] = details.split(/^---- (.+) stdout ----$/m);

  const cases = [...results.matchAll(RESULT)].map(([, title, verdict]): TestCase => {
    const status = STATUSES[verdict];
    const output = status === "failed" && parts.includes(title) ? parts[parts.indexOf(title) + 1].trim() : "";
    const common = { status, unit, message: status === "failed" ? messageIn(output) : "" };

    const [, docFile, item, line] = title.match(/^(\S+) - (.*?) ?\(line (\d+)\)$/) ?? [];
    if (!docFile) return { ...common, ...placeOf(title, file, tree), name: title, selector: title, traceback: output };

    // A doctest's line changes with every edit above it, and its frames count lines of a generated file.
    const traceback = output.replace(`panicked at ${docFile}:`, "panicked in the example at line ");
    const name = `doctest of ${item || docFile}`;
    return {
      ...common,
      name,
      file: tree.find(docFile) ?? file,
      line: Number(line),
      selector: item.split(/[\s<]/)[0],
      traceback,
    };
  }).sort((a, b) => (a.line ?? 0) - (b.line ?? 0));

  const isComplete = /^test result: /m.test(text) || !/process didn't exit successfully/.test(text);
  if (isComplete) return cases;

  // A stack overflow or an abort ends the whole program.
  const traceback = text.replace(RESULT, "").replace(/\n+/g, "\n").trim();
  const message = traceback.match(/^thread .*|\(signal: .*\)/m)?.[0].replace(/ \(\d+\)/, "") ??
    "the test program failed";
  return [...cases, { name: file, file, status: "failed", message, traceback, unit, isWholeFile: true }];
}

/** The cases in cargo's output, both streams as one. */
export function parseCargoReport(output: string, tree: SourceTree): TestCase[] {
  const messages: CargoMessage[] = [];
  const sections: { heading: RegExpMatchArray; lines: string[] }[] = [];

  for (const line of output.split("\n")) {
    const heading = line.match(HEADING);

    if (heading) sections.push({ heading, lines: [] });
    else if (sections.length > 0) sections.at(-1)!.lines.push(line);
    else if (line.startsWith('{"reason"')) messages.push(attempt(() => JSON.parse(line)) ?? {});
  }

  const errors = messages.flatMap(({ message }) =>
    message?.level === "error" && message.spans.length > 0 ? message : []
  );
  if (errors.length > 0) {
    const traceback = [...new Set(errors.map(({ rendered }) => rendered))].join("");
    const { message } = errors[0];
    return [{ name: "cargo build", file: "", status: "failed", message, traceback, unit: "*", isWholeFile: true }];
  }

  return sections.flatMap(({ heading: [, program, crate], lines }) => {
    const artifact = messages.findLast(({ reason, executable, target }) =>
      reason === "compiler-artifact" &&
      (program
        ? basename(executable ?? "") === basename(program)
        : !executable && target.name.replaceAll("-", "_") === crate.replaceAll("-", "_"))
    );

    return artifact ? casesOfTarget(targetOf(artifact, !program, tree.root), lines.join("\n"), tree) : [];
  });
}
