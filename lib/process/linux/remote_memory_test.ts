import assert from "node:assert/strict";
import { cString } from "../libc.ts";
import { RemoteMemory, UnreadableMemory } from "./remote_memory.ts";

const ignore = Deno.build.os !== "linux" || !RemoteMemory.isAvailable();
const addressOf = (bytes: BufferSource) => Deno.UnsafePointer.value(Deno.UnsafePointer.of(bytes));

Deno.test("strings are read across pages, and by several readers in turn", { ignore }, () => {
  const texts = ["short", "é".repeat(9000), ""];
  const buffers = texts.map(cString);
  const pointers = new BigUint64Array([...buffers.map(addressOf), 0n]);
  const [one, other] = [new RemoteMemory(Deno.pid), new RemoteMemory(Deno.pid)];
  assert.deepEqual(one.strings(addressOf(pointers)), texts);
  assert.equal(one.string(addressOf(buffers[0])), texts[0]);
  assert.equal(other.string(addressOf(buffers[1])), texts[1]);
  assert.equal(one.string(addressOf(buffers[0])), texts[0]);
  assert.throws(() => one.string(8n), UnreadableMemory);
});
