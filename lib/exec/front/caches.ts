// The usual build caches, which every wrapped command owns. docs/exec.md lists the same tools.
import { isAbsolute, join, resolve } from "node:path";

/** What a cache's place depends on. */
interface Places {
  home: string;
  /** The folder that a variable names, or else the default. */
  variable(name: string, otherwise: string): string;
}

function cargoHome({ home, variable }: Places): string {
  return variable("CARGO_HOME", join(home, ".cargo"));
}

function homeCaches({ home, variable }: Places): string[] {
  const cache = variable("XDG_CACHE_HOME", join(home, ".cache"));
  const config = variable("XDG_CONFIG_HOME", join(home, ".config"));
  const data = variable("XDG_DATA_HOME", join(home, ".local/share"));
  const goPath = variable("GOPATH", join(home, "go")).split(":")[0];
  const cargo = cargoHome({ home, variable });
  const gradle = variable("GRADLE_USER_HOME", join(home, ".gradle"));
  const below = (folder: string, names: string): string[] => names.split(" ").map((name) => join(folder, name));

  return [
    variable("GOCACHE", join(cache, "go-build")),
    variable("GOMODCACHE", join(goPath, "pkg/mod")),
    join(goPath, "pkg/sumdb"),
    join(config, "go/telemetry"),

    ...below(cargo, "registry git .package-cache .package-cache-mutate .global-cache .global-cache-journal"),
    variable("SCCACHE_DIR", join(cache, "sccache")),
    variable("CCACHE_DIR", join(cache, "ccache")),
    join(home, ".ccache"),

    variable("DENO_DIR", join(cache, "deno")),
    variable("npm_config_cache", join(home, ".npm")),
    ...below(cache, "node node-gyp pnpm yarn typescript"),
    ...below(home, ".yarn/berry/cache .bun/install/cache"),
    ...below(data, "pnpm/store vitest"),

    variable("PIP_CACHE_DIR", join(cache, "pip")),
    variable("UV_CACHE_DIR", join(cache, "uv")),

    join(home, ".m2/repository"),
    ...below(gradle, "caches daemon native notifications workers .tmp"),
    join(cache, "zig"),

    // bats runs its jobs through GNU parallel.
    ...below(variable("PARALLEL_HOME", join(home, ".parallel")), "tmp semaphores"),
  ];
}

const CARGO_TARGETS = ["CARGO_TARGET_DIR", "CARGO_BUILD_TARGET_DIR", "CARGO_BUILD_BUILD_DIR"];

/** The variables that name one more cache. */
const OPTIONAL_CACHES = [
  ...CARGO_TARGETS,
  "NPM_CONFIG_CACHE",
  "YARN_CACHE_FOLDER",
  "BUN_INSTALL_CACHE_DIR",
  "NODE_COMPILE_CACHE",
  "PYTHONPYCACHEPREFIX",
  "HYPOTHESIS_STORAGE_DIRECTORY",
  "MYPY_CACHE_DIR",
  "RUFF_CACHE_DIR",
  "ZIG_GLOBAL_CACHE_DIR",
  "ZIG_LOCAL_CACHE_DIR",
];

/** Kept from run to run in a temporary folder. These are globs. */
export const TEMPORARY_CACHES: readonly string[] = [
  "pytest-of-*",
  "node-compile-cache",
  "v8-compile-cache-*",
  "jest_*",
  "tsx-[0-9]*",
];

/** Kept in the project, which does not always ignore them. */
export const PROJECT_CACHES: readonly string[] = [
  ".pytest_cache",
  ".hypothesis",
  ".mypy_cache",
  ".ruff_cache",
  "node_modules/.cache",
  "node_modules/.vite",
  "node_modules/.vite-temp",
  ".badguys",
];

type Environment = Readonly<Record<string, string>>;

function placesOf(home: string, env: Environment): Places {
  return { home, variable: (name, otherwise) => isAbsolute(env[name] ?? "") ? resolve(env[name]) : otherwise };
}

function namedBy(names: readonly string[], { variable }: Places): string[] {
  return names.map((name) => variable(name, "")).filter(Boolean);
}

/** The caches outside the project and the temporary folders, as absolute paths. */
export function sharedCaches(home: string, env: Environment): string[] {
  const places = placesOf(home, env);
  return [...homeCaches(places), ...namedBy(OPTIONAL_CACHES, places)];
}

/** Those of the shared caches that are cargo's folders. */
export function sharedCargoFolders(home: string, env: Environment): string[] {
  const places = placesOf(home, env);
  return [...["registry", "git"].map((name) => join(cargoHome(places), name)), ...namedBy(CARGO_TARGETS, places)];
}
