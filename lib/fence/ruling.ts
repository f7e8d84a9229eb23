import type { ERRNO } from "../process/libc.ts";

/** One of the error numbers that a call can be given. */
export type Errno = typeof ERRNO[keyof typeof ERRNO];

/** An attempt to change or reach what a test does not own. */
export interface Breach {
  /** The process that made it. */
  pid: number;
  /** Completes "an attempt to", as in `delete` or `connect to`. */
  action: string;
  /** The resolved path, the address or the process. */
  subject: string;
  /** The entry of the `[fence]` table that would allow it. There is none for a signal. */
  allowedBy?: { key: "write" | "connect"; value: string };
}

/** Why a call should not go ahead. Without `breach`, it would fail anyway, or is refused quietly. */
export interface Refused {
  error: Errno;
  breach?: Omit<Breach, "pid">;
  /** Refused in `report` mode too. */
  always?: boolean;
}

/** What the fence makes of a call. Undefined lets it go ahead. */
export type Ruling = Refused | undefined;
