// The system calls that the kernel guard can hold, by name.

/** A way of calling the kernel. Each has its own call numbers, and one machine runs several. */
export type Abi = "x86_64" | "x32" | "i386" | "aarch64" | "arm";

/** How the kernel tells an ABI from the others. */
interface AbiSpec {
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
interface CallSpec {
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
  /** The AT_* flags, which say among other things whether a last symlink is followed. */
  atFlags?: number;
  argv?: number;
}

/** An ABI has no such call. */
const NONE = -1;

/** A call's number under each ABI, in the order of `ABIS`. */
function on(
  ...numbers: [x86_64: number, x32: number, i386: number, aarch64: number, arm: number]
): CallSpec["numbers"] {
  const entries = Object.keys(ABIS).map((abi, index) => [abi, numbers[index]]);
  return Object.fromEntries(entries.filter(([, number]) => number !== NONE));
}

const TABLE = {
  execve: { numbers: on(59, 520, 11, 221, 11), target: { path: 0 }, argv: 1 },
  execveat: { numbers: on(322, 545, 358, 281, 387), target: { folder: 0, path: 1 }, argv: 2 },

  write: { numbers: on(1, 1, 4, 64, 4), descriptor: 0 },
  pwrite64: { numbers: on(18, 18, 181, 68, 181), descriptor: 0 },
  writev: { numbers: on(20, 516, 146, 66, 146), descriptor: 0 },
  pwritev: { numbers: on(296, 535, 334, 70, 362), descriptor: 0 },
  pwritev2: { numbers: on(328, 547, 379, 287, 393), descriptor: 0 },
  sendfile: { numbers: on(40, 40, 187, 71, 187), descriptor: 0 },
  fallocate: { numbers: on(285, 285, 324, 47, 352), descriptor: 0 },
  splice: { numbers: on(275, 275, 313, 76, 340), descriptor: 2 },
  copy_file_range: { numbers: on(326, 326, 377, 285, 391), descriptor: 2 },
  fsync: { numbers: on(74, 74, 118, 82, 118), descriptor: 0 },
  fdatasync: { numbers: on(75, 75, 148, 83, 148), descriptor: 0 },
  sync: { numbers: on(162, 162, 36, 81, 36) },
  syncfs: { numbers: on(306, 306, 344, 267, 373) },

  read: { numbers: on(0, 0, 3, 63, 3) },
  pread64: { numbers: on(17, 17, 180, 67, 180) },
  readv: { numbers: on(19, 515, 145, 65, 145) },
  preadv: { numbers: on(295, 534, 333, 69, 361) },
  preadv2: { numbers: on(327, 546, 378, 286, 392) },
  recvfrom: { numbers: on(45, 517, 371, 207, 292) },
  recvmsg: { numbers: on(47, 519, 372, 212, 297) },

  creat: { numbers: on(85, 85, 8, NONE, 8), target: { path: 0 } },
  open: { numbers: on(2, 2, 5, NONE, 5), target: { path: 0 }, openFlags: 1 },
  openat: { numbers: on(257, 257, 295, 56, 322), target: { folder: 0, path: 1 }, openFlags: 2 },
  openat2: { numbers: on(437, 437, 437, 437, 437), target: { folder: 0, path: 1 }, openHow: 2 },

  mkdir: { numbers: on(83, 83, 39, NONE, 39), target: { path: 0 } },
  mkdirat: { numbers: on(258, 258, 296, 34, 323), target: { folder: 0, path: 1 } },
  mknod: { numbers: on(133, 133, 14, NONE, 14), target: { path: 0 } },
  mknodat: { numbers: on(259, 259, 297, 33, 324), target: { folder: 0, path: 1 } },
  symlink: { numbers: on(88, 88, 83, NONE, 83), target: { path: 1 } },
  symlinkat: { numbers: on(266, 266, 304, 36, 331), target: { folder: 1, path: 2 } },
  link: { numbers: on(86, 86, 9, NONE, 9), source: { path: 0 }, target: { path: 1 } },
  linkat: {
    numbers: on(265, 265, 303, 37, 330),
    source: { folder: 0, path: 1 },
    target: { folder: 2, path: 3 },
    atFlags: 4,
  },
  rename: { numbers: on(82, 82, 38, NONE, 38), source: { path: 0 }, target: { path: 1 } },
  renameat: { numbers: on(264, 264, 302, 38, 329), source: { folder: 0, path: 1 }, target: { folder: 2, path: 3 } },
  renameat2: { numbers: on(316, 316, 353, 276, 382), source: { folder: 0, path: 1 }, target: { folder: 2, path: 3 } },

  unlink: { numbers: on(87, 87, 10, NONE, 10), target: { path: 0 } },
  unlinkat: { numbers: on(263, 263, 301, 35, 328), target: { folder: 0, path: 1 }, atFlags: 2 },
  rmdir: { numbers: on(84, 84, 40, NONE, 40), target: { path: 0 } },
  truncate: { numbers: on(76, 76, 92, 45, 92), target: { path: 0 } },
  truncate64: { numbers: on(NONE, NONE, 193, NONE, 193), target: { path: 0 } },
  ftruncate: { numbers: on(77, 77, 93, 46, 93), descriptor: 0 },
  ftruncate64: { numbers: on(NONE, NONE, 194, NONE, 194), descriptor: 0 },

  chmod: { numbers: on(90, 90, 15, NONE, 15), target: { path: 0 } },
  fchmod: { numbers: on(91, 91, 94, 52, 94), descriptor: 0 },
  fchmodat: { numbers: on(268, 268, 306, 53, 333), target: { folder: 0, path: 1 } },
  fchmodat2: { numbers: on(452, 452, 452, 452, 452), target: { folder: 0, path: 1 }, atFlags: 3 },
  chown: { numbers: on(92, 92, 182, NONE, 182), target: { path: 0 } },
  chown32: { numbers: on(NONE, NONE, 212, NONE, 212), target: { path: 0 } },
  lchown: { numbers: on(94, 94, 16, NONE, 16), target: { path: 0 } },
  lchown32: { numbers: on(NONE, NONE, 198, NONE, 198), target: { path: 0 } },
  fchown: { numbers: on(93, 93, 95, 55, 95), descriptor: 0 },
  fchown32: { numbers: on(NONE, NONE, 207, NONE, 207), descriptor: 0 },
  fchownat: { numbers: on(260, 260, 298, 54, 325), target: { folder: 0, path: 1 }, atFlags: 4 },

  utime: { numbers: on(132, 132, 30, NONE, NONE), target: { path: 0 } },
  utimes: { numbers: on(235, 235, 271, NONE, 269), target: { path: 0 } },
  futimesat: { numbers: on(261, 261, 299, NONE, 326), target: { folder: 0, path: 1 } },
  utimensat: { numbers: on(280, 280, 320, 88, 348), target: { folder: 0, path: 1 }, atFlags: 3 },
  utimensat_time64: { numbers: on(NONE, NONE, 412, NONE, 412), target: { folder: 0, path: 1 }, atFlags: 3 },

  setxattr: { numbers: on(188, 188, 226, 5, 226), target: { path: 0 } },
  lsetxattr: { numbers: on(189, 189, 227, 6, 227), target: { path: 0 } },
  fsetxattr: { numbers: on(190, 190, 228, 7, 228), descriptor: 0 },
  setxattrat: { numbers: on(463, 463, 463, 463, 463), target: { folder: 0, path: 1 }, atFlags: 2 },
  removexattr: { numbers: on(197, 197, 235, 14, 235), target: { path: 0 } },
  lremovexattr: { numbers: on(198, 198, 236, 15, 236), target: { path: 0 } },
  fremovexattr: { numbers: on(199, 199, 237, 16, 237), descriptor: 0 },
  removexattrat: { numbers: on(466, 466, 466, 466, 466), target: { folder: 0, path: 1 }, atFlags: 2 },
  file_setattr: { numbers: on(469, 469, 469, 469, 469), target: { folder: 0, path: 1 }, atFlags: 4 },
  ioctl: { numbers: on(16, 514, 54, 29, 54), descriptor: 0 },

  access: { numbers: on(21, NONE, NONE, NONE, NONE), target: { path: 0 } },
  faccessat: { numbers: on(NONE, NONE, NONE, 48, NONE), target: { folder: 0, path: 1 } },
  clone: { numbers: on(56, NONE, NONE, 220, NONE) },
  clone3: { numbers: on(435, NONE, NONE, 435, NONE) },

  bind: { numbers: on(49, 49, 361, 200, 282) },
  connect: { numbers: on(42, 42, 362, 203, 283) },
  sendto: { numbers: on(44, 44, 369, 206, 290) },
  sendmsg: { numbers: on(46, 518, 370, 211, 296) },
  sendmmsg: { numbers: on(307, 538, 345, 269, 374) },
  socketcall: { numbers: on(NONE, NONE, 102, NONE, NONE) },

  kill: { numbers: on(62, 62, 37, 129, 37) },
  tkill: { numbers: on(200, 200, 238, 130, 238) },
  tgkill: { numbers: on(234, 234, 270, 131, 268) },
  rt_sigqueueinfo: { numbers: on(129, 524, 178, 138, 178) },
  rt_tgsigqueueinfo: { numbers: on(297, 536, 335, 240, 363) },
  pidfd_send_signal: { numbers: on(424, 424, 424, 424, 424) },

  chroot: { numbers: on(161, 161, 61, 51, 61) },
  pivot_root: { numbers: on(155, 155, 217, 41, 218) },
  setns: { numbers: on(308, 308, 346, 268, 375) },

  rt_sigaction: { numbers: on(13, 512, 174, 134, 174) },
  prctl: { numbers: on(157, 157, 172, 167, 172) },
  io_uring_setup: { numbers: on(425, 425, 425, 425, 425) },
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
