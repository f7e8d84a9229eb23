import assert from "node:assert/strict";
import { numberedCalls } from "./call_table.ts";
import { EXEC_CALLS } from "./exec_call.ts";
import { compileFilter } from "./filter.ts";

const ARCH = { x86_64: 0xc000003e, i386: 0x40000003, aarch64: 0xc00000b7, arm: 0x40000028 };
const ACTIONS: Record<number, string> = { 0x7fff0000: "allow", 0x7fc00000: "hold", 0x80000000: "kill" };

/** Runs classic BPF as the kernel would, on a `seccomp_data` with the number at byte 0 and the architecture at 4. */
function interpret(
  program: ReturnType<typeof compileFilter>,
  arch: number,
  number: number,
  args: bigint[] = [],
): string {
  const data = new Uint32Array(new BigUint64Array([0n, 0n, ...args]).buffer);
  data.set([number, arch]);
  let register: number | undefined;
  for (let at = 0; at < program.length; at++) {
    const [code, ifTrue, ifFalse, operand] = program[at];
    assert.ok(ifTrue < 256 && ifFalse < 256, "a jump has one byte");
    if (code === 0x06) return ACTIONS[operand];
    if (code === 0x20) register = data[operand / 4] ?? assert.fail(`load from ${operand}`);
    else if (code === 0x15) at += register === operand ? ifTrue : ifFalse;
    else if (code === 0x45) at += register & operand ? ifTrue : ifFalse;
    else if (code === 0x05) at += operand;
    else assert.fail(`instruction ${code}`);
  }
  assert.fail("it ran off the end");
}

const X32 = 0x40000000;
const NUMBERS = Array.from({ length: 600 }, (_, number) => [number, X32 | number]).flat();
const HELD: Record<typeof Deno.build.arch, Partial<Record<string, number[]>>> = {
  x86_64: { x86_64: [59, 322, X32 | 520, X32 | 545], i386: [11, 358] },
  aarch64: { aarch64: [221, 281], arm: [11, 387] },
};

for (const machine of ["x86_64", "aarch64"] as const) {
  Deno.test(`the filter for ${machine} holds each exec and nothing else, and kills foreign programs`, () => {
    const program = compileFilter(EXEC_CALLS, machine);
    for (const [name, arch] of Object.entries(ARCH)) {
      const held = HELD[machine][name];
      for (const number of NUMBERS) {
        const expected = !held ? "kill" : held.includes(number) ? "hold" : "allow";
        assert.equal(interpret(program, arch, number), expected, `call ${number} of ${name}`);
      }
    }
  });

  Deno.test(`on ${machine}, each call of the table has a number of its own, and can be held`, () => {
    const calls = numberedCalls(machine);
    assert.equal(new Set(calls.map(({ arch, number }) => `${arch}:${number}`)).size, calls.length);

    const program = compileFilter(calls, machine);
    for (const { name, arch, number } of calls) assert.equal(interpret(program, arch, number), "hold", name);
  });
}

Deno.test("a call is held when any of its watches fits its arguments", () => {
  const watchlist = [
    { name: "open", when: { argument: 1, anyBit: 0o3 } },
    { name: "open", when: { argument: 2, oneOf: [7, 9] } },
    { name: "sendto", when: { argument: 4, isSet: true } },
    { name: "kill", when: { argument: 1, isSet: true } },
    { name: "kill" },
    { name: "mkdirat", when: { argument: 0, isNot: -7 } },
    { name: "rt_sigaction", when: { argument: 0, oneOf: [17] }, andNull: 2 },
  ];
  const program = compileFilter(watchlist, "x86_64");
  const action = (number, ...args) => interpret(program, ARCH.x86_64, number, args);

  assert.deepEqual([action(2, 0n, 2n, 0n), action(2, 0n, 4n, 9n), action(2, 3n, 4n, 8n)], ["hold", "hold", "allow"]);
  const addresses = [0n, 1n, 1n << 32n].map((address) => action(44, 1n, 1n, 1n, 1n, address));
  assert.deepEqual(addresses, ["allow", "hold", "hold"]);
  assert.equal(action(62, 1n, 0n), "hold");
  assert.deepEqual([action(258, -7n), action(258, -100n), action(258, 7n)], ["allow", "hold", "hold"]);
  const pointers = [0n, 1n, 1n << 32n].map((pointer) => action(13, 17n, 1n, pointer));
  assert.deepEqual([...pointers, action(13, 2n, 1n, 0n)], ["hold", "allow", "allow", "allow"]);
});
