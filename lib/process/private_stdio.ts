import { cString, ERRNO, errno, libc } from "./libc.ts";

const CLOSE_ON_EXEC = Deno.build.os === "darwin" ? 0x20006601n : 0x5451n; // FIOCLEX

/** Blocking, line-based access to the pipes that were a process's stdin and stdout. */
export interface PrivateStdio {
  /** The next line, or undefined once the other side is gone. */
  readLine(): string | undefined;
  writeLine(line: string): void;
}

function moveAside(descriptor: number): number {
  const copy = libc.dup(descriptor);
  if (copy < 0 || libc.ioctl(copy, CLOSE_ON_EXEC, null) < 0) throw new Error(`cannot duplicate fd ${descriptor}`);
  return copy;
}

/**
 * Moves stdin and stdout to descriptors that no other code knows and no child inherits.
 * From then on stdin is empty and stdout goes where stderr does, so test code cannot disturb the protocol.
 */
export function takeStdio(): PrivateStdio {
  const input = moveAside(0);
  const output = moveAside(1);
  const empty = libc.open(cString("/dev/null"), 0);
  libc.dup2(empty, 0);
  libc.close(empty);
  libc.dup2(2, 1);

  const chunk = new Uint8Array(65536);
  const decoder = new TextDecoder();
  const encoder = new TextEncoder();
  let pending = "";
  return {
    readLine(): string | undefined {
      let end = pending.indexOf("\n");
      while (end < 0) {
        const size = libc.read(input, chunk, BigInt(chunk.length));
        if (size < 0 && errno() === ERRNO.EINTR) continue;
        if (size <= 0) return undefined;
        const searched = pending.length;
        pending += decoder.decode(chunk.subarray(0, size), { stream: true });
        end = pending.indexOf("\n", searched);
      }
      const line = pending.slice(0, end);
      pending = pending.slice(end + 1);
      return line;
    },
    writeLine(line: string): void {
      let rest = encoder.encode(`${line}\n`);
      while (rest.length > 0) {
        const size = libc.write(output, rest, BigInt(rest.length));
        if (size >= 0) rest = rest.subarray(size);
        else if (errno() !== ERRNO.EINTR) return; // Nobody listens any more; the sentinel sees to that.
      }
    },
  };
}
