// A sweep watches three folders. Paths in them are named `f`, `~/.toolrc` and `$TMPDIR/f`.
import { isWithin } from "../base/files.ts";

/** Each watched folder within a run's own, by the first part of the names of its paths. */
export const AREAS = { ".": "scratch", "~": "home", "$TMPDIR": "tmp" } as const;

/** The name of a watched folder itself. */
export type Area = keyof typeof AREAS;

/** The watched folder that a name lies in. */
export function areaOf(name: string): Area {
  if (name.startsWith("~/")) return "~";
  return name.startsWith("$TMPDIR/") ? "$TMPDIR" : ".";
}

/** The name of a path in an area. A file in scratch that is itself called `~` or `$TMPDIR` gets `./` in front. */
export function nameIn(area: Area, relative: string): string {
  if (area !== ".") return `${area}/${relative || "."}`;
  return /^(?:~|\$TMPDIR)(?:\/|$)/.test(relative) ? `./${relative}` : relative || ".";
}

/** The name of a real path, if it lies in a watched folder of this run. */
export function nameOf(path: string, runFolder: string): string | undefined {
  for (const [area, part] of Object.entries(AREAS) as [Area, string][]) {
    const root = `${runFolder}/${part}`;
    if (isWithin(path, root)) return nameIn(area, path.slice(root.length + 1));
  }
  return undefined;
}

/** The real path that a name stands for. */
export function pathOf(name: string, runFolder: string): string {
  const area = areaOf(name);
  return `${runFolder}/${AREAS[area]}/${area === "." ? name : name.slice(area.length + 1)}`;
}

/** What stands for a name that changes from run to run, such as a temporary file's: `~`, `~/~` or `$TMPDIR/~`. */
export function varyingNameFor(name: string): string {
  const area = areaOf(name);
  return area === "." ? "~" : `${area}/~`;
}
