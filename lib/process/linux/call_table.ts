// The system calls that the kernel guard can hold, by name.

/** A way of calling the kernel. Each has its own call numbers, and one machine runs several. */
export type Abi = "x86_64" | "x32" | "i386" | "aarch64" | "arm";

/** How the kernel tells an ABI from the others. */
export interface AbiSpec {
  machine: typeof Deno.build.arch;
  /** Its AUDIT_ARCH_* code. */
  arch: number;
  /** Set in each of its call numbers. */
  numberBit: number;
  pointerSize: 4 | 8;
}

/** Every ABI that a guarded program may use. */
export const ABIS: Readonly<Record<Abi, AbiSpec>> = {
  x86_64: { machine: "x86_64", arch: 0xc000003e, numberBit: 0, pointerSize: 8 },
  x32: { machine: "x86_64", arch: 0xc000003e, numberBit: 0x40000000, pointerSize: 4 },
  i386: { machine: "x86_64", arch: 0x40000003, numberBit: 0, pointerSize: 4 },
  aarch64: { machine: "aarch64", arch: 0xc00000b7, numberBit: 0, pointerSize: 8 },
  arm: { machine: "aarch64", arch: 0x40000028, numberBit: 0, pointerSize: 4 },
};

/** The positions of the arguments that name a file. */
export interface PathArguments {
  path: number;
  /** The open folder that a relative path starts from. Without one, that is the working folder. */
  folder?: number;
}

/** A call's numbers, and the positions of the arguments that say what it works on. */
export interface CallSpec {
  /** A call is held only under the ABIs that are listed here. */
  numbers: Partial<Record<Abi, number>>;
  /** The open file that it changes. */
  descriptor?: number;
  /** The file that it runs, makes or changes. */
  target?: PathArguments;
  /** The file that it renames or links to `target`. */
  source?: PathArguments;
  /** The flags of an open. */
  openFlags?: number;
  /** A pointer to a structure that starts with those flags. */
  openHow?: number;
  argv?: number;
}

const TABLE = {
  execve: { numbers: { x86_64: 59, x32: 520, i386: 11, aarch64: 221, arm: 11 }, target: { path: 0 }, argv: 1 },
  execveat: {
    numbers: { x86_64: 322, x32: 545, i386: 358, aarch64: 281, arm: 387 },
    target: { folder: 0, path: 1 },
    argv: 2,
  },

  write: { numbers: { x86_64: 1, aarch64: 64 }, descriptor: 0 },
  pwrite64: { numbers: { x86_64: 18, aarch64: 68 }, descriptor: 0 },
  writev: { numbers: { x86_64: 20, aarch64: 66 }, descriptor: 0 },
  pwritev: { numbers: { x86_64: 296, aarch64: 70 }, descriptor: 0 },
  pwritev2: { numbers: { x86_64: 328, aarch64: 287 }, descriptor: 0 },
  sendfile: { numbers: { x86_64: 40, aarch64: 71 }, descriptor: 0 },
  fallocate: { numbers: { x86_64: 285, aarch64: 47 }, descriptor: 0 },
  splice: { numbers: { x86_64: 275, aarch64: 76 }, descriptor: 2 },
  copy_file_range: { numbers: { x86_64: 326, aarch64: 285 }, descriptor: 2 },
  fsync: { numbers: { x86_64: 74, aarch64: 82 }, descriptor: 0 },
  fdatasync: { numbers: { x86_64: 75, aarch64: 83 }, descriptor: 0 },

  creat: { numbers: { x86_64: 85 }, target: { path: 0 } },
  open: { numbers: { x86_64: 2 }, target: { path: 0 }, openFlags: 1 },
  openat: { numbers: { x86_64: 257, aarch64: 56 }, target: { folder: 0, path: 1 }, openFlags: 2 },
  openat2: { numbers: { x86_64: 437, aarch64: 437 }, target: { folder: 0, path: 1 }, openHow: 2 },

  mkdir: { numbers: { x86_64: 83 }, target: { path: 0 } },
  mkdirat: { numbers: { x86_64: 258, aarch64: 34 }, target: { folder: 0, path: 1 } },
  symlink: { numbers: { x86_64: 88 }, target: { path: 1 } },
  symlinkat: { numbers: { x86_64: 266, aarch64: 36 }, target: { folder: 1, path: 2 } },
  link: { numbers: { x86_64: 86 }, source: { path: 0 }, target: { path: 1 } },
  linkat: { numbers: { x86_64: 265, aarch64: 37 }, source: { folder: 0, path: 1 }, target: { folder: 2, path: 3 } },
  rename: { numbers: { x86_64: 82 }, source: { path: 0 }, target: { path: 1 } },
  renameat: { numbers: { x86_64: 264, aarch64: 38 }, source: { folder: 0, path: 1 }, target: { folder: 2, path: 3 } },
  renameat2: { numbers: { x86_64: 316, aarch64: 276 }, source: { folder: 0, path: 1 }, target: { folder: 2, path: 3 } },
} satisfies Record<string, CallSpec>;

/** The kernel's name for a call. */
export type CallName = keyof typeof TABLE;

/** Every call that can be held. */
export const CALLS: Readonly<Record<CallName, CallSpec>> = TABLE;

/** One call under one ABI, with the two numbers by which the kernel knows it. */
export interface NumberedCall {
  name: CallName;
  abi: Abi;
  arch: number;
  number: number;
}

/** Every call of the table, under each ABI of a machine. */
export function numberedCalls(machine: typeof Deno.build.arch): NumberedCall[] {
  const calls: NumberedCall[] = [];

  for (const name of Object.keys(CALLS) as CallName[]) {
    for (const [abi, number] of Object.entries(CALLS[name].numbers) as [Abi, number][]) {
      const spec = ABIS[abi];
      if (spec.machine === machine) calls.push({ name, abi, arch: spec.arch, number: number | spec.numberBit });
    }
  }
  return calls;
}
