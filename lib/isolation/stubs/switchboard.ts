// The lane's end of the line on which stubs ask which answer to give. Matchers are JavaScript, which a stub cannot run.
import { C, io } from "../../process/io/calls.ts";
import { Descriptor, succeeded } from "../../process/io/descriptor.ts";
import { cString, libc } from "../../process/libc.ts";
import { STUB_FILES } from "./script.ts";

/** Open for both reading and writing, so that a stub never waits to open it and never meets its end. */
function makeFifo(path: string): Descriptor {
  succeeded(io.mkfifo(cString(path), 0o600), "make a FIFO for the stubs");
  return new Descriptor(succeeded(libc.open(cString(path), C.O_RDWR | C.O_NONBLOCK), "open a FIFO for the stubs"));
}

/** Passes on the questions of stubs, one at a time and in the order in which they were asked. */
export class Switchboard {
  readonly #questions: Descriptor;
  readonly #bell: Descriptor;

  /** `answer` writes the answer for one call of a stub, and must not throw. */
  constructor(folder: string, private readonly answer: (name: string, call: string) => Promise<void>) {
    this.#questions = makeFifo(`${folder}/${STUB_FILES.questions}`);
    this.#bell = makeFifo(`${folder}/${STUB_FILES.bell}`);
    void this.#listen();
  }

  async #listen(): Promise<void> {
    let unfinished = "";
    for (let bytes; (bytes = await this.#questions.read());) {
      const lines = (unfinished + new TextDecoder().decode(bytes)).split("\n");
      unfinished = lines.pop()!;

      for (const line of lines) {
        const [name, call] = line.split(" ");
        await this.answer(name, call);
        await this.#bell.write(new Uint8Array([10]));
      }
    }
  }

  close(): void {
    this.#questions.close();
    this.#bell.close();
  }
}
