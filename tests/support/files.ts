import { join } from "node:path";
import { entriesOf } from "../../lib/base/files.ts";

/** The paths of the files in a folder, at any depth. */
export function filesUnder(folder: string): string[] {
  return entriesOf(folder).flatMap(({ name, isDirectory }) =>
    isDirectory ? filesUnder(join(folder, name)) : [join(folder, name)]
  );
}
