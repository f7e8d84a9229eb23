// Holds the layout that docs/architecture.md describes.
import assert from "node:assert/strict";
import { dirname, join, relative } from "node:path";
import { fileURLToPath } from "node:url";

const LIB = fileURLToPath(new URL("../lib", import.meta.url));

/** A folder imports only those before it. */
const ORDER = [
  "deps",
  "base",
  "process",
  "input",
  "safety",
  "fence",
  "config",
  "model",
  "isolation",
  "steps",
  "lane",
  "pool",
  "formats",
  "suite",
  "report",
  "parity",
  "sweep",
  "audit",
  "exec",
  "bugfix",
  "cli",
  "entry",
];
const COORDINATOR_ONLY = ["pool", "formats", "suite", "report", "parity", "audit", "bugfix", "cli"];
const LANE_ONLY = ["steps", "lane"];
const MOST_FILES = 25;

function filesIn(folder) {
  return [...Deno.readDirSync(join(LIB, folder))].flatMap(({ name, isDirectory }) =>
    isDirectory ? filesIn(join(folder, name)) : name.endsWith(".ts") ? [join(folder, name)] : []
  );
}

const ALL = filesIn(".");
const SOURCES = ALL.filter((file) => !file.endsWith("_test.ts"));
const read = (file) => Deno.readTextFileSync(join(LIB, file));
const folderOf = (file) => file.includes("/") ? file.split("/")[0] : undefined;

/** Every import between two folders: static, dynamic and of types. */
const IMPORTS = SOURCES.flatMap((file) =>
  [...read(file).matchAll(/(?:from |import ?\(?)"(\.[^"]+)"/g)].map(([, specifier]) => {
    const target = relative(LIB, join(LIB, dirname(file), specifier));
    return { from: folderOf(file), to: folderOf(target), line: `${file} imports ${target}` };
  })
).filter(({ from, to }) => from && to && from !== to);

const linesWhere = (isWrong) => IMPORTS.filter(isWrong).map(({ line }) => line);

Deno.test("every folder has its place in the order, and in the architecture page", () => {
  assert.deepEqual([...new Set(SOURCES.map(folderOf))].filter(Boolean).sort(), ORDER.toSorted());
  const page = read("../docs/architecture.md");
  assert.deepEqual([...page.matchAll(/^\| `(\w+)\/`/gm)].map(([, folder]) => folder), ORDER);
});

Deno.test("a folder imports only those before it", () => {
  assert.ok(IMPORTS.length > 100);
  assert.deepEqual(linesWhere(({ from, to }) => ORDER.indexOf(to) > ORDER.indexOf(from)), []);
});

Deno.test("the coordinator's code imports none of a lane's", () => {
  assert.deepEqual(linesWhere(({ from, to }) => COORDINATOR_ONLY.includes(from) && LANE_ONLY.includes(to)), []);
});

Deno.test(`no folder has more than ${MOST_FILES} source files`, () => {
  const crowded = [...Map.groupBy(SOURCES, dirname)].filter(([, files]) => files.length > MOST_FILES);
  assert.deepEqual(crowded.map(([folder]) => folder), []);
});

Deno.test("only tests end in _test.ts", () => {
  assert.deepEqual(ALL.filter((file) => file.endsWith("_test.ts") && !read(file).includes("Deno.test(")), []);
});

Deno.test("no two files export a type under the same name", () => {
  const declared = SOURCES.flatMap((file) =>
    [...read(file).matchAll(/^export (?:interface|type|class) (\w+)/gm)].map(([, name]) => ({ name, file }))
  );
  assert.ok(declared.length > 100);
  assert.deepEqual([...Map.groupBy(declared, ({ name }) => name).values()].filter((same) => same.length > 1), []);
});
