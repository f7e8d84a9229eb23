// A scripted HTTP server. The sockets are the lane's own, and Node's server only parses what arrives on them, so that
// no network permission is needed.
import { Buffer } from "node:buffer";
import { createServer, type IncomingMessage, STATUS_CODES } from "node:http";
import { Duplex } from "node:stream";
import type { Problem } from "../../base/problem.ts";
import { clip } from "../../base/text.ts";
import { after, sleep, waitUntil } from "../../base/time.ts";
import { Answers } from "../../model/answers.ts";
import type { ServerAnswer } from "../../model/scene_types.ts";
import { Capture } from "../../process/capture.ts";
import type { Descriptor } from "../../process/io/descriptor.ts";
import { acceptFrom, listenOnLoopback, resetConnection } from "../../process/io/loopback.ts";

/** A request that a server got. */
interface ServedRequest {
  /** `METHOD /path`, with the query. */
  line: string;
  body: Capture;
}

/** Who hears from a server. */
interface ServerListener {
  onNote(text: string): void;
  onProblem(problem: Problem): void;
}

const NO_ANSWER: ServerAnswer = { status: 501, body: "no answer of the test's server fits this request\n" };
const BODY_TO_TRUNCATE = "this body is cut off halfway\n";

/** Each connection serves one request. A client quietly repeats one that fails on a reused connection. */
function responseBytes({ status = 200, headers = {}, body, fault }: ServerAnswer, method: string): Uint8Array {
  const content = Buffer.from(body ?? (fault === "truncate" ? BODY_TO_TRUNCATE : ""));
  const given = Object.keys(headers).map((name) => name.toLowerCase());
  const defaults = { "Content-Length": String(content.length), "Connection": "close" };
  const fields = [
    ...Object.entries(headers),
    ...Object.entries(defaults).filter(([name]) => !given.includes(name.toLowerCase())),
  ];

  const head = [`HTTP/1.1 ${status} ${STATUS_CODES[status] ?? "Unknown"}`, ...fields.map((field) => field.join(": "))];
  const length = method === "HEAD" ? 0 : fault === "truncate" ? content.length >> 1 : content.length;
  return Buffer.concat([Buffer.from(`${head.join("\r\n")}\r\n\r\n`), content.subarray(0, length)]);
}

/** Listens from its creation until `close`. */
export class Server {
  readonly port: number;
  readonly #requests: ServedRequest[] = [];
  readonly #listener: Descriptor;
  readonly #connections = new Map<unknown, Descriptor>();
  readonly #asked = new WeakSet<Descriptor>();
  readonly #answering = new Set<Descriptor>();
  readonly #cancelDelays = new Set<() => void>();
  readonly #parser = createServer({ requireHostHeader: false });
  #answers = new Answers<ServerAnswer>([]);
  #forgotten = 0;

  constructor(
    private readonly name: string,
    private readonly spillFolder: string,
    private readonly test: ServerListener,
  ) {
    ({ listener: this.#listener, port: this.port } = listenOnLoopback());

    this.#parser.on("request", (request) => this.#receive(request));
    this.#parser.on("connect", (request) => void this.#answer(request, new Capture(), Promise.resolve()));
    this.#parser.on("clientError", (error, stream) => {
      this.#connections.get(stream)?.close();
      test.onProblem({
        kind: "assertion",
        summary: `the server ${name} got something that is not HTTP/1: ${error.message}`,
        fix: `reach it at {{${name}.url}}, which is plain http, not https`,
      });
    });
    void this.#accept();
  }

  /** Gives it its answers, which may name its own address. */
  script(answers: ServerAnswer | readonly ServerAnswer[]): void {
    this.#answers = new Answers(answers);
  }

  /** The requests that count, oldest first. */
  get requests(): ServedRequest[] {
    return this.#requests.slice(this.#forgotten);
  }

  /** What has been sent so far no longer counts. */
  async forgetRequests(): Promise<void> {
    await this.settle();
    this.#forgotten = this.#requests.length;
  }

  async #accept(): Promise<void> {
    for (let connection; (connection = await acceptFrom(this.#listener));) void this.#feed(connection);
  }

  async #feed(connection: Descriptor): Promise<void> {
    // The parser itself writes only `100 Continue`.
    const stream = new Duplex({
      read() {},
      write: (bytes, _, done) => void connection.write(bytes).then(() => done()),
    });
    this.#connections.set(stream, connection);
    this.#parser.emit("connection", stream);

    for (let bytes; (bytes = await connection.read());) stream.push(Buffer.from(bytes));

    // A client may close its half and still wait for the answer, which then closes the rest.
    await sleep(0);
    if (!this.#answering.has(connection)) connection.close();
    this.#connections.delete(stream);
  }

  #receive(request: IncomingMessage): void {
    const body = new Capture(this.spillFolder);
    request.on("data", (bytes) => {
      try {
        body.append(new Uint8Array(bytes));
      } catch {
        const summary = `the server ${this.name} could not keep the body of a request`;
        this.test.onProblem({ kind: "error", summary, fix: "make room in TMPDIR" });
      }
    });
    void this.#answer(request, body, new Promise((resolve) => request.on("end", resolve)));
  }

  /** A request counts from its head on, since a tool that gives up halfway through the body has still sent it. */
  async #answer({ method, url, socket }: IncomingMessage, body: Capture, whole: Promise<void>): Promise<void> {
    const connection = this.#connections.get(socket);
    if (!connection || this.#asked.has(connection)) return;
    this.#asked.add(connection);

    const line = `${method} ${url}`;
    this.#requests.push({ line, body });
    // From the moment that the request is whole, the connection is this answer's to close.
    const claimed = whole.then(() => this.#answering.add(connection));
    const answer = await this.#choose(line);
    this.test.onNote(`${this.name}: ${clip(line, 300)} -> ${answer.fault ?? answer.status ?? 200}`);

    await claimed;
    if (answer.fault === "stall") return;
    if (answer.delaySeconds) {
      await new Promise<void>((resolve) => this.#cancelDelays.add(after(answer.delaySeconds!, resolve)));
    }

    if (answer.fault === "reset") resetConnection(connection);
    else await connection.write(responseBytes(answer, method!));
    connection.close();
    this.#answering.delete(connection);
  }

  async #choose(line: string): Promise<ServerAnswer> {
    const index = await this.#answers.take([line]);
    if (index !== undefined) return this.#answers.list[index];

    this.test.onProblem({
      kind: "assertion",
      summary: `no answer of the server ${this.name} fits the request ${clip(line, 500)}`,
      details: this.#answers.describe(),
      fix: "if the request is right, add an answer for it; otherwise this is a bug in the tool",
    });
    return NO_ANSWER;
  }

  /** Takes in what has been sent so far. A tool may exit without waiting for its answer. */
  async settle(): Promise<void> {
    await waitUntil(1, async () => {
      const wasQuiet = ![this.#listener, ...this.#connections.values()].some((socket) => socket.hasInput);
      await sleep(0);
      return wasQuiet;
    });
  }

  async close(): Promise<void> {
    await this.settle();
    for (const cancel of this.#cancelDelays) cancel();
    for (const socket of [this.#listener, ...this.#connections.values(), ...this.#answering]) socket.close();
    for (const { body } of this.#requests) body[Symbol.dispose]();
    // The readers that this has woken finish on the next turn.
    await sleep(0.001);
  }
}
