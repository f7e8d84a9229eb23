// What a test may write to although it is no file of its own.
import { readProcFile } from "../../process/linux/procfs.ts";
import { isHeldOpen, standingOf } from "../processes.ts";
import { type BytePath, entryOf } from "../system.ts";
import type { Place } from "./resolve.ts";

const HARMLESS_DEVICE = /^\/dev\/(?:null|zero|full|u?random|tty|(?:pts\/)?ptmx)$/;
const OWNER_MAY_WRITE = 0o200;

/** Whether anyone may write to this device, to no lasting effect. */
function isHarmlessDevice(path: BytePath): boolean {
  return HARMLESS_DEVICE.test(path);
}

/** Whether one of the test's processes has either end of this terminal. */
export function isOwnTerminal(pid: number, path: BytePath): boolean {
  const index = path.match(/^\/dev\/pts\/(\d+)$/)?.[1];
  if (index === undefined) return false;

  return isHeldOpen(pid, (target, infoFile) => {
    if (!target.endsWith("/ptmx")) return target === path;
    return readProcFile(infoFile)?.match(/^tty-index:\s*(\d+)/m)?.[1] === index;
  });
}

/** Whether writing to a path changes nothing that outlasts the test. Deleting or replacing it would. */
export function isHarmlessToWrite(pid: number, { path, descriptorLink }: Place): boolean {
  if (isHarmlessDevice(path) || isOwnTerminal(pid, path)) return true;

  const process = (descriptorLink ?? path).match(/^\/proc\/(\d+)\//)?.[1];
  if (process === undefined || (Number(process) !== pid && standingOf(Number(process)) !== "own")) return false;

  // As with /dev/stdout: the process can write there already. The link's mode tells how the file was opened.
  return descriptorLink === undefined || ((entryOf(descriptorLink)?.permissions ?? 0) & OWNER_MAY_WRITE) !== 0;
}
