import { extname } from "node:path";
import { codeFormat } from "./code.ts";
import type { Format } from "./format.ts";
import { tomlFormat } from "./toml.ts";
import { cramFormat, markdownFormat } from "./transcript/formats.ts";

/** Every way to write tests. */
const FORMATS: readonly Format[] = [codeFormat, tomlFormat, markdownFormat, cramFormat];

const BY_EXTENSION = new Map(FORMATS.flatMap((format) => format.extensions.map((extension) => [extension, format])));

/** The format that reads a file, going by its ending. */
export function formatOf(file: string): Format | undefined {
  return BY_EXTENSION.get(extname(file));
}

/** `test_*.ts, test_*.js, test_*.toml or test_*.md`, for messages. */
export function testFileNames(): string {
  const found = FORMATS.filter(({ mustBeListed }) => !mustBeListed);
  const names = found.flatMap(({ extensions }) => extensions).map((extension) => `test_*${extension}`);
  return `${names.slice(0, -1).join(", ")} or ${names.at(-1)}`;
}
