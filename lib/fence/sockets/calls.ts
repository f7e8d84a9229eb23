// Reads a held call as a use of a socket.
import { ABIS, type CallName } from "../../process/linux/call_table.ts";
import type { Watchlist } from "../../process/linux/filter.ts";
import { asInt, type HeldCall, memoryOf } from "../../process/linux/held_call.ts";
import { type Address, parseAddress } from "./address.ts";

/** What a call is about to do with a socket. */
export interface SocketUse {
  kind: "bind" | "connect" | "send";
  descriptor: number;
  addresses: Address[];
}

/** On i386 one call stands for all of these, by its first argument. The second points to the real arguments. */
const SOCKETCALLS: Readonly<Record<number, { name: CallName; arguments: number }>> = {
  2: { name: "bind", arguments: 3 },
  3: { name: "connect", arguments: 3 },
  11: { name: "sendto", arguments: 6 },
  16: { name: "sendmsg", arguments: 3 },
  20: { name: "sendmmsg", arguments: 4 },
};
const LONGEST_ADDRESS = 128;
const MOST_MESSAGES = 1024;

/** The calls that can name an address. */
export const SOCKET_CALLS: Watchlist = [
  { name: "bind" },
  { name: "connect" },
  { name: "sendto", when: { argument: 4, isSet: true } },
  { name: "sendmsg" },
  { name: "sendmmsg" },
  { name: "socketcall", when: { argument: 0, oneOf: Object.keys(SOCKETCALLS).map(Number) } },
];

function unwrapSocketcall(call: HeldCall): HeldCall | undefined {
  const real = SOCKETCALLS[asInt(call.args[0])];
  if (!real) return undefined;

  const bytes = memoryOf(call).bytes(call.args[1], 4 * real.arguments);
  const args = BigUint64Array.from({ length: real.arguments }, (_, at) => BigInt(bytes.readUInt32LE(4 * at)));
  return { ...call, name: real.name, args };
}

/** Reads one of `SOCKET_CALLS`. */
export function readSocketUse(held: HeldCall): SocketUse | undefined {
  const call = held.name === "socketcall" ? unwrapSocketcall(held) : held;
  if (!call) return undefined;

  const { name, args } = call;
  const memory = memoryOf(call);
  const descriptor = asInt(args[0]);
  const addressAt = (pointer: bigint, length: number): Address[] => {
    const address = pointer !== 0n && length > 0 &&
      parseAddress(memory.bytes(pointer, Math.min(length, LONGEST_ADDRESS)));
    return address ? [address] : [];
  };

  if (name === "bind" || name === "connect") {
    return { kind: name, descriptor, addresses: addressAt(args[1], asInt(args[2])) };
  }
  if (name === "sendto") return { kind: "send", descriptor, addresses: addressAt(args[4], asInt(args[5])) };

  // A struct mmsghdr is eight words long. Like a struct msghdr, it starts with the address and its length.
  const word = BigInt(ABIS[call.abi].pointerSize);
  const messages = name === "sendmsg" ? 1 : Math.min(asInt(args[2]) >>> 0, MOST_MESSAGES);
  const addresses = Array.from({ length: messages }, (_, index) => args[1] + BigInt(index) * 8n * word)
    .flatMap((header) => addressAt(memory.word(header), asInt(memory.word(header + word))));
  return { kind: "send", descriptor, addresses };
}
