// To check one page: deno task test tests/docs --filter docs/tutorial.md
import assert from "node:assert/strict";
import { dirname, join } from "node:path";
import { entryAt } from "../../lib/base/files.ts";
import { ROOT } from "../support/project.ts";
import { runExamples } from "./examples.ts";
import { anchors, relativeLinks } from "./markdown.ts";

function pagesIn(folder: string): string[] {
  const names = [...Deno.readDirSync(join(ROOT, folder))].map(({ name }) => name);
  return names.filter((name) => name.endsWith(".md")).sort().map((name) => join(folder, name));
}

function read(page: string): string {
  return Deno.readTextFileSync(join(ROOT, page));
}

function resolves(link: string, page: string): boolean {
  const [path, anchor] = decodeURI(link).split("#");
  const target = path ? join(dirname(page), path) : page;
  if (!entryAt(join(ROOT, target))) return false;
  return !anchor || !target.endsWith(".md") || anchors(read(target)).includes(anchor);
}

for (const page of [".", "docs", "adr"].flatMap(pagesIn)) {
  Deno.test(`${page}: its links resolve`, () => {
    assert.deepEqual(relativeLinks(read(page)).filter((link) => !resolves(link, page)), []);
  });

  if (page !== "README.md" && dirname(page) !== "docs") continue;
  Deno.test(`${page}: its examples run`, async (t) => {
    for (const skipped of await runExamples(read(page), page)) await t.step({ name: skipped, ignore: true, fn() {} });
  });
}
