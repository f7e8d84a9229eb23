// Cram's format: one test a file, in which a line indented by two spaces is a command or output, and any other is prose.
import { displayPath } from "../../base/files.ts";
import type { Problem } from "../../base/problem.ts";
import type { Project } from "../../config/types.ts";
import type { TestMeta } from "../../model/types.ts";
import { type Variant, variantsOf } from "../variants.ts";
import { TranscriptFile, type WrittenExchange } from "./file.ts";
import { defaultWorkdir, transcriptStep, updatable } from "./variant.ts";

const MARGIN = "  ";

/** Where commands end in LF alone, a CR at the end of output or of a here-document's line is data, as under cram. */
function lineEndingOf(text: string): RegExp {
  const isUnix = /^ {2}\$ .*\n/m.test(text) && !/^ {2}\$ .*\r\n/m.test(text);
  return isUnix ? /(\n)/ : /(\r?\n)/;
}

/** The commands of a file, and the first line of output that stands above them all. */
function parse(lines: readonly string[]): { exchanges: WrittenExchange[]; strayLine?: number } {
  const exchanges: WrittenExchange[] = [];
  let strayLine: number | undefined;

  for (const [at, line] of lines.entries()) {
    if (!line.startsWith(MARGIN)) continue;
    const text = line.slice(MARGIN.length);
    const current = exchanges.at(-1);

    if (text.startsWith("$ ")) {
      exchanges.push({
        line: at + 1,
        command: text.slice(2),
        endsAt: at,
        expected: [],
        expectedAt: [],
        margin: MARGIN,
      });
    } else if (!current) {
      strayLine ??= at + 1;
    } else if (text.startsWith("> ") && current.expected.length === 0) {
      current.command += `\n${text.slice(2)}`;
      current.endsAt = at;
    } else {
      current.expected.push(text);
      current.expectedAt.push(at);
    }
  }
  return { exchanges, strayLine };
}

function strayOutput(label: string, line: number): Problem {
  return {
    kind: "error",
    summary: `${label}:${line}: an indented line is expected output, but there is no command above it`,
    fix: `start a command with exactly two spaces and "$ ", and prose with fewer`,
  };
}

/** A file whose commands cannot be seen in the way that it was saved. */
function wrongEncoding({ lines, label }: TranscriptFile): Problem | undefined {
  const fix = "save the file as UTF-8, with LF or CRLF line endings";
  if (lines.length === 1 && lines[0].includes(`\r${MARGIN}`)) {
    return { kind: "error", summary: `${label}: its lines end in CR alone`, fix };
  }
  const isWide = lines.some((line) => line.includes(" \0 \0$\0 "));
  return isWide ? { kind: "error", summary: `${label}: it is saved as UTF-16`, fix } : undefined;
}

/** For a file with no commands: a line that was surely meant as one, so that a skip would hide a test. */
function wrongMargin({ lines, label }: TranscriptFile): Problem | undefined {
  const at = lines.findIndex((line) => /^[ \t]*\$ /.test(line));
  if (at < 0) return undefined;
  return {
    kind: "error",
    summary: `${label}:${at + 1}: this is read as prose, so the file has no commands`,
    fix: "indent commands and their output by exactly two spaces",
  };
}

/** The test of a `.t` file. As under cram, a faulty file fails by itself, and stops no other. */
export function readCramFile(path: string, project: Project): Variant[] {
  const file = new TranscriptFile(path, displayPath(path, project.repoRoot), lineEndingOf);
  const { exchanges, strayLine } = parse(file.lines);
  const fault = wrongEncoding(file) ??
    (strayLine === undefined ? undefined : strayOutput(file.label, strayLine)) ??
    (exchanges.length === 0 ? wrongMargin(file) : undefined);
  const meta: TestMeta = {
    ...defaultWorkdir(path, project),
    ...exchanges.length === 0 && !fault && { skip: "it has no commands" },
  };
  const plan = { steps: [transcriptStep(file, "cram", exchanges)] };

  return variantsOf(path, meta, project).map((variant) => {
    if (fault) return { ...variant, problems: [fault] };
    return updatable({ ...variant, instantiate: () => ({ meta: variant.meta, plan }) }, file, exchanges);
  });
}
