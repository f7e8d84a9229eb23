import { type Contender, numbered, writeFiles } from "./measure.ts";
import type { Workloads } from "./workloads.ts";

/** The same run with the fence on, and with it off. */
export function withAndWithoutFence(run: Contender): [fenced: Contender, open: Contender] {
  const inMode = (mode: string): Contender => ({ ...run, argv: [...run.argv, "--fence", mode] });
  return [inMode("block"), inMode("off")];
}

/** One test that copies 400 files and commits them, which is about as many held calls as real work has. */
export function copyAndCommit(work: Workloads): Contender {
  const source = writeFiles(work.newFolder(), numbered(400, (id) => [`${id.slice(-1)}/${id}.txt`, `file ${id}\n`]));
  return work.shellStep(`cp -r '${source}' copy && cd copy && git init -q && git add . && git commit -qm copy`);
}
