import { Refusal } from "../../base/errors.ts";
import { cString, libc } from "../../process/libc.ts";
import type { WholeRunPoint } from "../points.ts";
import type { FaultDefinition } from "./definition.ts";

/** Opening a FIFO both ways and closing the reading end leaves a pipe that nobody reads, with no race. */
const STDOUT_SCRIPTS = {
  full: 'exec "$@" >/dev/full',
  closed: 'command -p mkfifo "$0" && exec 3<>"$0" 4>"$0" 3<&- && exec "$@" >&4 4>&-',
} as const;

/** Through libc, since Deno's own file API refuses most of /dev. */
function hasFullDevice(): boolean {
  const descriptor = libc.open(cString("/dev/full"), 0);
  return descriptor >= 0 && libc.close(descriptor) === 0;
}

/** The command's stdout is a full device, or a pipe that nobody reads. */
export const stdoutFault: FaultDefinition<WholeRunPoint<"full" | "closed">> = {
  needsKernelGuard: false,
  checkSystem() {
    if (hasFullDevice()) return;
    throw new Refusal("the stdout fault needs /dev/full, which this system lacks", "sweep on Linux");
  },
  points: () => [{ fault: "stdout", variant: "full" }, { fault: "stdout", variant: "closed" }],

  wrapCommand: ({ variant }, argv, folder) => ["/bin/sh", "-c", STDOUT_SCRIPTS[variant], `${folder}/pipe`, ...argv],

  describe: ({ variant }) => `when stdout was ${variant === "full" ? "a full device" : "a closed pipe"}`,
  errorOf: ({ variant }) => variant === "full" ? "ENOSPC" : "EPIPE",
  excusesSilence: ({ variant }) => variant === "closed",
  judgeLostOutput: ({ variant }, usuallyPrints) =>
    variant === "full" && usuallyPrints ? "its output was lost" : undefined,
};
