// Turns a list of calls into the program by which the kernel decides what to hold.
import { type CallName, numberedCalls } from "./call_table.ts";

/** A test of one argument, by its position. All but `isSet` look at its lower 32 bits. */
type ArgumentTest =
  | { argument: number; anyBit: number }
  | { argument: number; oneOf: readonly number[] }
  | { argument: number; isNot: number }
  | { argument: number; isSet: true };

/** A request to hold one call. */
export interface Watch {
  name: CallName;
  /** Holds it only when this is so. Another watch may hold it in other cases too. */
  when?: ArgumentTest;
  /** The position of a pointer that must be null as well. */
  andNull?: number;
}

/** The calls to hold for a decision. One call may be listed several times. */
export type Watchlist = readonly Watch[];

/** One instruction of classic BPF. A conditional jump can skip at most 255 others. */
type Instruction = [code: number, ifTrue: number, ifFalse: number, operand: number];

const BPF = { load: 0x20, jump: 0x05, jumpIfEqual: 0x15, jumpIfAnyBit: 0x45, return: 0x06 } as const;
const ACTION = { allow: 0x7fff0000, hold: 0x7fc00000, kill: 0x80000000 } as const;
/** Where the kernel's `seccomp_data` keeps each field. */
const OFFSET = { number: 0, arch: 4, args: 16 } as const;

/** Runs `block`, which must end in a return, if the value that was loaded last is `value`. */
function whenEqual(value: number, block: readonly Instruction[]): Instruction[] {
  return [[BPF.jumpIfEqual, 1, 0, value], [BPF.jump, 0, 0, block.length], ...block];
}

const HOLD: Instruction = [BPF.return, 0, 0, ACTION.hold];
const ALLOW: Instruction = [BPF.return, 0, 0, ACTION.allow];

/** Holds the call if the test is met, and otherwise goes on. */
function compileTest(test: ArgumentTest): Instruction[] {
  const lowerHalf = OFFSET.args + 8 * test.argument;
  const holdOnBits = (offset: number, bits: number): Instruction[] => [
    [BPF.load, 0, 0, offset],
    [BPF.jumpIfAnyBit, 0, 1, bits],
    HOLD,
  ];

  if ("anyBit" in test) return holdOnBits(lowerHalf, test.anyBit);
  if ("isNot" in test) return [[BPF.load, 0, 0, lowerHalf], [BPF.jumpIfEqual, 1, 0, test.isNot >>> 0], HOLD];
  if ("isSet" in test) return [...holdOnBits(lowerHalf, 0xffffffff), ...holdOnBits(lowerHalf + 4, 0xffffffff)];
  return [[BPF.load, 0, 0, lowerHalf], ...test.oneOf.flatMap((value) => whenEqual(value, [HOLD]))];
}

function compileWatch({ when, andNull }: Watch): Instruction[] {
  const test = when ? compileTest(when) : [HOLD];
  if (andNull === undefined) return test;

  const lowerHalf = OFFSET.args + 8 * andNull;
  return [
    [BPF.load, 0, 0, lowerHalf],
    [BPF.jumpIfEqual, 0, test.length + 2, 0],
    [BPF.load, 0, 0, lowerHalf + 4],
    [BPF.jumpIfEqual, 0, test.length, 0],
    ...test,
  ];
}

/** Each call has a block of its own, so that one can look at its arguments without disturbing the others. */
function compileBlocks(watchlist: Watchlist): Map<CallName, Instruction[]> {
  const byName = [...Map.groupBy(watchlist, ({ name }) => name)];
  return new Map(byName.map(([name, watches]) => [name, [...watches.flatMap(compileWatch), ALLOW]]));
}

/** The filter for a machine. A program of an unknown architecture is killed rather than left unwatched. */
export function compileFilter(watchlist: Watchlist, machine: typeof Deno.build.arch = Deno.build.arch): Instruction[] {
  const blocks = compileBlocks(watchlist);
  const program: Instruction[] = [[BPF.load, 0, 0, OFFSET.arch]];

  for (const [arch, calls] of Map.groupBy(numberedCalls(machine), (call) => call.arch)) {
    program.push(...whenEqual(arch, [
      [BPF.load, 0, 0, OFFSET.number],
      ...calls.flatMap(({ name, number }) => blocks.has(name) ? whenEqual(number, blocks.get(name)!) : []),
      ALLOW,
    ]));
  }
  return [...program, [BPF.return, 0, 0, ACTION.kill]];
}
