// Makes file permissions bind the commands of root.
import { Refusal } from "../../base/errors.ts";
import { symbolsOf } from "../symbols.ts";
import { linux } from "./syscalls.ts";

const SYMBOLS = {
  capget: { parameters: ["buffer", "buffer"], result: "i32" },
  capset: { parameters: ["buffer", "buffer"], result: "i32" },
} as const;

const GET_SECUREBITS = 27;
const SET_SECUREBITS = 28;
const AMBIENT = 47;
const AMBIENT_RAISE = 2n;
const AMBIENT_CLEAR = 4n;
/** With this bit, root's programs get only the ambient capabilities. */
const NO_ROOT = 1;
/** CAP_DAC_OVERRIDE and CAP_DAC_READ_SEARCH. */
const OVERRIDES = 0b110;
/** The places in what `capget` fills in. The upper halves follow three words later. */
const PERMITTED = 1;
const INHERITABLE = 2;

/** Whether commands start as root, whom permissions do not stop. */
export const IS_ROOT: boolean = Deno.uid() === 0;

const capabilities = IS_ROOT && Deno.build.os === "linux" ? symbolsOf(SYMBOLS) : undefined;

/** Version 3 of the interface, for this thread. */
function header(): Uint32Array<ArrayBuffer> {
  return new Uint32Array([0x20080522, 0]);
}

function cannotDrop(reason: string): Refusal {
  return new Refusal(`unprivileged cannot work here: ${reason}`, "run badguys as an ordinary user");
}

/**
 * Starts commands without root's power over file permissions, until the function that it returns is called.
 * They keep its other powers, since a tool that sees user 0 counts on them: tar, for one, restores owners.
 * Dropping the two from the bounding set would do the same, but for good, and a lane serves many tests.
 */
export function dropOverrides(): () => void {
  if (!IS_ROOT) return () => {};
  if (!capabilities) throw cannotDrop("only Linux can limit root");

  const usual = new Uint32Array(6);
  if (capabilities.capget(header(), usual) !== 0) throw cannotDrop("root's capabilities cannot be read");
  if ((usual[PERMITTED] & OVERRIDES) === 0) return () => {};

  const bits = linux.prctl(GET_SECUREBITS, 0n, 0n, 0n, 0n);
  if (bits < 0 || linux.prctl(SET_SECUREBITS, BigInt(bits | NO_ROOT), 0n, 0n, 0n) !== 0) {
    throw cannotDrop("this root may not change its capabilities (CAP_SETPCAP)");
  }

  const kept = usual.slice();
  kept[INHERITABLE] = usual[PERMITTED] & ~OVERRIDES;
  kept[INHERITABLE + 3] = usual[PERMITTED + 3];
  capabilities.capset(header(), kept);
  for (let number = 0; number < 64; number++) {
    const isKept = kept[INHERITABLE + 3 * (number >> 5)] >>> (number & 31) & 1;
    if (isKept) linux.prctl(AMBIENT, AMBIENT_RAISE, BigInt(number), 0n, 0n);
  }

  return () => {
    linux.prctl(AMBIENT, AMBIENT_CLEAR, 0n, 0n, 0n);
    capabilities.capset(header(), usual);
    linux.prctl(SET_SECUREBITS, BigInt(bits), 0n, 0n, 0n);
  };
}
