/** Refuse a breach, let it happen and note it, or do not look. */
export const FENCE_MODES = ["block", "report", "off"] as const;

/** One of the three modes. */
export type FenceMode = typeof FENCE_MODES[number];

/** The `[fence]` table. */
export interface FenceSettings {
  mode: FenceMode;
  /** More paths that a test may change, with all below them. Globs are allowed. */
  write: readonly string[];
  /** More sockets that it may reach. */
  connect: readonly string[];
  /** Other machines are unreachable, and trying them is no breach. */
  offline: boolean;
}

/** What applies without a `[fence]` table. */
export const NO_FENCE: FenceSettings = { mode: "off", write: [], connect: [], offline: false };

/** Lays one table over another: it adds to the lists, and overrides the rest. */
export function mergeFence<Base extends Partial<FenceSettings>>(base: Base, over: Partial<FenceSettings> = {}): Base {
  return {
    ...base,
    mode: over.mode ?? base.mode,
    write: [...base.write ?? [], ...over.write ?? []],
    connect: [...base.connect ?? [], ...over.connect ?? []],
    offline: over.offline ?? base.offline,
  };
}

/** The folders in which programs make temporary files whatever TMPDIR says. */
export const SHARED_TEMP_FOLDERS: readonly string[] = ["/tmp", "/var/tmp", "/dev/shm"];

/** What the processes below this one may change, besides their own sockets and each other. Paths are absolute. */
export interface Ownership extends FenceSettings {
  /** What relative entries of `write` and `connect` start from. */
  root: string;
  /** What `~` stands for in them. */
  home: string;
  /** Owned with all below them, whether they exist or not. No globs; a symlink here does not bring in its target. */
  paths: readonly string[];
  /** Not owned, though they lie below one of `paths`. */
  except?: readonly string[];
  /** Owned, but what was in them before may not be deleted or moved away. */
  caches?: readonly string[];
  /** What is created at any depth below these is owned, unless it is in a repository's own folder, or in `hooks`. */
  createsBelow: readonly string[];
  /** Where git looks for the hooks of the repo, and of its submodules. They have no symlinks. */
  hooks?: readonly string[];
  /** What is created directly in these is owned. */
  createsIn: readonly string[];
}
