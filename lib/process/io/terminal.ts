import { stripEscapes } from "../../base/text.ts";
import { cString, libc } from "../libc.ts";
import { C, io } from "./calls.ts";
import { Descriptor, succeeded } from "./descriptor.ts";
import { Screen, type ScreenSize } from "./screen.ts";

/** An end of text that the next bytes may turn into an escape code or a line ending. */
const UNFINISHED = /(?:\r+|\x1b(?:\[[0-?]*[ -/]*|\][^\x07\x1b\n]*\x1b?|[ -/]*))$/;
const LONGEST_UNFINISHED = 2048;

const encoder = new TextEncoder();

/** A pseudo-terminal for one command. */
export class Terminal {
  /** The device that the command opens. */
  readonly path: string;
  readonly screen: Screen;
  /** What the command prints, without escape codes and with plain line endings. */
  readonly output: ReadableStream<Uint8Array>;
  /** Whether the command ended without having read any of the last answer. */
  ignoredAnswer = false;
  readonly #near: Descriptor;
  /** The command's side. Held open while it runs, or the terminal would end whenever the command closes its own. */
  readonly #far: Descriptor;
  readonly #decoder = new TextDecoder();
  #unfinished = "";
  #typing = Promise.resolve();
  /** The bytes of the last answer and of all that was typed after it. */
  #sinceAnswer?: number;

  constructor(size: ScreenSize) {
    const flags = C.O_RDWR | C.O_NOCTTY;
    this.#near = new Descriptor(succeeded(io.posix_openpt(flags | C.O_NONBLOCK), "open a terminal"));

    const { fd } = this.#near;
    const name = new Uint8Array(128);
    io.grantpt(fd);
    io.unlockpt(fd);
    io.ptsname_r(fd, name, BigInt(name.length));
    this.path = new TextDecoder().decode(name.subarray(0, name.indexOf(0)));
    try {
      this.#far = new Descriptor(succeeded(libc.open(cString(this.path), flags), `open the terminal ${this.path}`));
    } catch (error) {
      this.#near.close();
      throw error;
    }
    libc.ioctl(this.#far.fd, C.TIOCSWINSZ, new Uint16Array([size.rows, size.cols, 0, 0]));

    this.screen = new Screen(size, (reply) => this.#type(reply));
    this.output = new ReadableStream({ type: "bytes", pull: (stream) => this.#pull(stream) });
  }

  async #pull(stream: ReadableByteStreamController): Promise<void> {
    while (true) {
      const bytes = await this.#near.read();
      if (this.#near.isClosed) return;
      if (bytes) this.screen.draw(bytes);

      const text = this.#plainText(bytes);
      if (text !== "") stream.enqueue(encoder.encode(text));
      if (!bytes) {
        this.#near.close();
        stream.close();
        return stream.byobRequest?.respond(0);
      }
      if (text !== "") return;
    }
  }

  #plainText(bytes: Uint8Array | undefined): string {
    const raw = this.#unfinished + this.#decoder.decode(bytes, { stream: bytes !== undefined });
    this.#unfinished = bytes && UNFINISHED.exec(raw.slice(-LONGEST_UNFINISHED))?.[0] || "";
    return stripEscapes(raw.slice(0, raw.length - this.#unfinished.length)).replace(/(?<!\r)\r+\n/g, "\n");
  }

  #type(text: string): void {
    const bytes = encoder.encode(text);
    if (this.#sinceAnswer !== undefined) this.#sinceAnswer += bytes.length;
    this.#typing = this.#typing.then(() => this.#near.write(bytes));
  }

  /** Sends text as if a user had typed it. */
  answer(text: string): void {
    this.#sinceAnswer = 0;
    this.#type(text);
  }

  #unreadBytes(): number {
    const size = new Int32Array(1);
    if (this.#far.hasInput) libc.ioctl(this.#far.fd, C.FIONREAD, size);
    return size[0];
  }

  /** Lets the output end, now that the command has. */
  release(): void {
    if (this.#sinceAnswer) this.ignoredAnswer = this.#unreadBytes() >= this.#sinceAnswer;
    this.#far.close();
  }

  close(): void {
    this.#far.close();
    this.#near.close();
  }
}
