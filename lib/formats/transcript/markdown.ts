// Markdown transcripts: one test for each `##` heading that has a `console` block.
import { isUtf8 } from "node:buffer";
import { Refusal } from "../../base/errors.ts";
import { displayPath } from "../../base/files.ts";
import type { Project } from "../../config/types.ts";
import { parseTomlText, type TomlFile } from "../../input/toml_file.ts";
import { refusalAt } from "../../input/validate.ts";
import { fillScript } from "../../model/late_values.ts";
import { bytesOf, fromByteText, toByteText } from "../../model/transcript.ts";
import { type ForeignSteps, tomlVariants } from "../toml.ts";
import type { Variant } from "../variants.ts";
import { TranscriptFile } from "./file.ts";
import { hasCommands, partsOf, type Section, sectionsOf } from "./sections.ts";
import { defaultWorkdir, transcriptStep, updatable } from "./variant.ts";

const PLACEHOLDER = /(\{\{)?\{\{\s*([A-Za-z_][\w.-]*)\s*\}\}/g;

/** The number of lines of front matter between two such lines, themselves included. */
function frontMatterLength({ lines }: TranscriptFile, delimiter: string): number {
  const start = lines.findIndex((line) => line.trim() !== "");
  if (lines[start]?.trim() !== delimiter) return 0;
  return lines.findIndex((line, at) => at > start && line.trim() === delimiter) + 1;
}

function readFields(file: TranscriptFile, length: number, project: Project): TomlFile {
  const { lines, label } = file;
  if (length === 0 && lines.find((line) => line.trim() !== "")?.trim() === "+++") {
    throw new Refusal(`${label}:1: the front matter is never closed`, "end it with a line +++");
  }

  // The delimiters become empty lines, so that errors give the lines of the file.
  const toml = lines.slice(0, length).map((line) => line.trim() === "+++" ? "" : line).join("\n");
  const { data, text } = parseTomlText(fromByteText(toml), label);
  if ("steps" in data) {
    throw refusalAt({ label, toml: text }, ["steps"], "a transcript has no steps", "write commands in console blocks");
  }
  return { data: { ...defaultWorkdir(file.path, project), ...data, steps: [] }, text };
}

/** Between lines `---` stands a site's front matter. A test's fields would be ignored there, stubs included. */
function checkSiteFields(file: TranscriptFile): void {
  const lines = file.lines.slice(1, frontMatterLength(file, "---"));
  const areFields = /^[\w.-]+ *=/.test(lines[0] ?? "") || lines.some((line) => /^\[*stubs[.:\]]/.test(line));
  if (!areFields) return;
  throw new Refusal(`${file.label}:1: this front matter would be ignored`, "write it as TOML between lines +++");
}

function checkEncoding({ lines, label }: TranscriptFile): void {
  const at = lines.findIndex((line) => line.includes("\0") || !isUtf8(bytesOf(line)));
  if (at >= 0) throw new Refusal(`${label}:${at + 1}: not valid UTF-8`, "save the file as UTF-8");
}

/** A placeholder arrives as whole words. Other names in braces are left alone, since a tool may have its own. */
function scriptOf(command: string, values: Readonly<Record<string, unknown>>): string | undefined {
  if (!command.includes("{{")) return undefined;
  const script = fillScript(fromByteText(command), PLACEHOLDER, ([whole, escape, name]) => {
    if (!Object.hasOwn(values, name) || values[name] === undefined) return { literal: whole };
    return escape ? { literal: whole.slice(escape.length) } : [values[name]].flat().map(String);
  }, "_word");
  return toByteText(script);
}

function stepsOf({ exchanges }: Section, file: TranscriptFile): ForeignSteps {
  return {
    placeholders: exchanges.flatMap(({ command }) => [...command.matchAll(PLACEHOLDER)].map((match) => match[2])),
    make(values) {
      const filled = exchanges.map((exchange) => ({ ...exchange, script: scriptOf(exchange.command, values) }));
      return [transcriptStep(file, "markdown", filled)];
    },
  };
}

/** The tests of a Markdown file. One with none may be mere notes, so nothing else is asked of it. */
export function readMarkdownFile(path: string, project: Project): Variant[] {
  const file = new TranscriptFile(path, displayPath(path, project.repoRoot), () => /(\r\n?|\n)/);
  const fieldLines = frontMatterLength(file, "+++");
  // A site's YAML front matter would otherwise be read as a heading.
  const yamlLines = /^[\w-]+:/.test(file.lines[1] ?? "") ? frontMatterLength(file, "---") : 0;
  const parts = partsOf(file, fieldLines || yamlLines);

  if (!parts.slice(1).some(hasCommands)) {
    // UTF-16 hides its blocks behind NULs.
    const isDisguised = (line: string): boolean => line.includes("\0") && /^\W+console/.test(line.replaceAll("\0", ""));
    if (file.lines.some(isDisguised)) checkEncoding(file);
    return [];
  }

  checkEncoding(file);
  checkSiteFields(file);
  const fields = readFields(file, fieldLines, project);
  return sectionsOf(parts, file).flatMap((section) =>
    tomlVariants(fields, path, project, stepsOf(section, file)).map((variant) => {
      const caseName = variant.caseName === undefined ? section.name : `${variant.caseName}][${section.name}`;
      return updatable({ ...variant, name: `${variant.name}[${section.name}]`, caseName }, file, section.exchanges);
    })
  );
}
