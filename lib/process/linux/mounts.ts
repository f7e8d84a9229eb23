import { parseMountPoints } from "../../base/remove_tree.ts";
import { cString, libc } from "../libc.ts";

const READ_ONLY_NO_INHERIT = 0o2000000; // O_RDONLY | O_CLOEXEC

/** Where something is mounted now. None are known on other systems. */
export function mountPoints(): string[] {
  if (Deno.build.os !== "linux") return [];
  const descriptor = libc.open(cString("/proc/self/mountinfo"), READ_ONLY_NO_INHERIT);
  if (descriptor < 0) return [];

  const buffer = new Uint8Array(16384);
  const decoder = new TextDecoder();
  let text = "";
  for (let size; (size = libc.read(descriptor, buffer, BigInt(buffer.length))) > 0;) {
    text += decoder.decode(buffer.subarray(0, size), { stream: true });
  }
  libc.close(descriptor);
  return parseMountPoints(text);
}
