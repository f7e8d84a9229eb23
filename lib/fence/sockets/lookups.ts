// Which name a process is about to look up. It is refused when it connects to the name server, before it has sent its
// question. The C library has the question ready on its stack by then, so that is where to look.
import { attempt } from "../../base/files.ts";
import { readProcFile } from "../../process/linux/procfs.ts";
import { RemoteMemory } from "../../process/linux/remote_memory.ts";

const PAGE = 4096n;
const PAGES_SEARCHED = 3n;

/** The header of a query with one question, its name, any type, and the class IN. */
const QUESTION = /\x01[\x00\x20]\x00\x01\x00{5}[\x00\x01]((?:[\x01-\x3f][\w-]{1,63})+)\x00\x00[^\x00]\x00\x01/g;
const REVERSE_OF_LOOPBACK = /^(?:(?:\d+\.){3}(?:127|0)\.in-addr|[01](?:\.0){31}\.ip6)\.arpa$/;

function dotted(labels: string): string {
  const parts = [];
  for (let at = 0; at < labels.length; at += 1 + labels.charCodeAt(at)) {
    parts.push(labels.slice(at + 1, at + 1 + labels.charCodeAt(at)));
  }
  return parts.join(".").toLowerCase();
}

/** The names in the DNS queries among some bytes, given with one character for each. */
export function namesAskedIn(bytes: string): string[] {
  return [...bytes.matchAll(QUESTION)].map(([, labels]) => dotted(labels));
}

/** The names that a held thread seems to be asking for, likeliest first. Often there are none to be seen. */
export function namesAskedBy(thread: number): string[] {
  // The last two fields are the stack pointer and the program counter. Until the thread sleeps there are none.
  let fields: string[] = [];
  for (let tries = 0; tries < 200 && fields.length < 3; tries++) {
    fields = readProcFile(`/proc/${thread}/syscall`)?.trim().split(" ") ?? [];
  }
  if (fields.length < 3) return [];

  const memory = new RemoteMemory(thread);
  const top = BigInt(fields.at(-2)!);
  let stack = "";
  for (let at = top; at < top + PAGES_SEARCHED * PAGE; at += PAGE - at % PAGE) {
    stack += attempt(() => memory.bytes(at, Number(PAGE - at % PAGE)).toString("latin1")) ?? "";
  }
  return namesAskedIn(stack);
}

/** Whether a name means this machine. Servers ask for it as they start, where /etc/hosts lacks it. */
export function isOwnName(name: string, host: string = Deno.hostname(), domains: string[] = searchDomains()): boolean {
  const spellings = [host, "localhost"].flatMap((own) => [own, ...domains.map((domain) => `${own}.${domain}`)]);
  return REVERSE_OF_LOOPBACK.test(name) || spellings.some((spelling) => spelling.toLowerCase() === name);
}

function searchDomains(): string[] {
  const lines = readProcFile("/etc/resolv.conf")?.matchAll(/^(?:search|domain)\s+(.*)$/gm) ?? [];
  return [...lines].flatMap(([, domains]) => domains.trim().split(/\.?\s+|\.$/));
}
