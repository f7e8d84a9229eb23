import assert from "node:assert/strict";
import { TempProject } from "../../tests/support/project.ts";
import { entriesOf, entryAt } from "../base/files.ts";
import { sleep } from "../base/time.ts";
import { TestFolders } from "./folders.ts";

function listing(folder: string): string[] {
  return entriesOf(folder).flatMap(({ name, isDirectory }) => [
    `${name} ${entryAt(`${folder}/${name}`)!.mode!.toString(8)}`,
    ...isDirectory ? listing(`${folder}/${name}`) : [],
  ]).sort();
}

const MISCHIEF: Record<string, (folder: string, outside: string) => void> = {
  "nothing": () => {},
  "a file in home": (folder) => Deno.writeTextFileSync(`${folder}/home/.rc`, "x"),
  "a file, with the time put back": (folder) => {
    const { mtime } = Deno.statSync(`${folder}/tmp`);
    Deno.writeTextFileSync(`${folder}/tmp/x`, "x");
    Deno.utimeSync(`${folder}/tmp`, mtime!, mtime!);
  },
  "a file beside scratch": (folder) => Deno.writeTextFileSync(`${folder}/x`, "x"),
  "another mode": (folder) => Deno.chmodSync(`${folder}/scratch`, 0o500),
  "a renamed part": (folder) => Deno.renameSync(`${folder}/home`, `${folder}/away`),
  "a part swapped for a link": (folder, outside) => {
    Deno.removeSync(`${folder}/scratch`);
    Deno.symlinkSync(outside, `${folder}/scratch`);
  },
  "the whole swapped for a link": (folder, outside) => {
    Deno.removeSync(folder, { recursive: true });
    Deno.symlinkSync(outside, folder);
  },
};

Deno.test("whatever a test does to its folders, the next one's are as new", async () => {
  using project = new TempProject({ "outside/home/keep": "mine" });
  let serial = 0;
  const use = (folders: TestFolders, act: (folder: string) => void): void => {
    const folder = project.path(`t${serial++}`);
    folders.create(folder);
    act(folder);
    folders.remove(folder);
    assert.equal(entryAt(folder), undefined);
  };
  // At once and after pauses, since a change is noticed in other ways as the folders get older.
  const lanes = [0, 0.07, 2.6].flatMap((pause) =>
    Object.entries(MISCHIEF).map(async ([name, act]) => {
      const folders = new TestFolders(Deno.makeTempDirSync({ dir: project.root }));
      let fresh: string[] = [];
      use(folders, (folder) => fresh = listing(folder));
      assert.equal(fresh.length, 3);
      if (pause > 0) await sleep(pause);
      use(folders, (folder) => act(folder, project.path("outside")));
      use(folders, (folder) => assert.deepEqual(listing(folder), fresh, `${name}, after ${pause}s`));
    })
  );
  await Promise.allSettled(lanes);
  await Promise.all(lanes);
  assert.equal(project.read("outside/home/keep"), "mine");
});
