// The game as functions from one world to the next.
import type { Request } from "../../protocol.ts";
import { isDead, legalMoves, play } from "./rules.ts";
import { hidden, newWorld, visible, type World, worldFrom } from "./world.ts";

type Answer = readonly [world: World | undefined, reply: unknown];

function respond(world: World | undefined, request: Request): Answer {
  const refuse = (error: string): Answer => [world, { error }];
  if (request.action === "reset" || request.action === "setState") {
    const { seed = 1 } = request;
    if (!(Number.isInteger(seed) && seed > 0 && seed < 2 ** 31 - 1)) return refuse("invalid seed");
    const fresh = request.action === "reset" ? newWorld(seed) : worldFrom(request.state, seed);
    return fresh ? [fresh, { observation: visible(fresh) }] : refuse("invalid state");
  }
  if (!["step", "getValidActions", "getInternalState"].includes(request.action)) return refuse("unknown action");
  if (!world) return refuse("no game: send reset first");
  if (request.action === "getValidActions") return [world, { validActions: legalMoves(world) }];
  if (request.action === "getInternalState") return [world, hidden(world)];
  if (!legalMoves(world).includes(request.move)) return refuse(`invalid move: ${request.move}`);
  const [next, reward] = play(world, request.move);
  return [next, { observation: visible(next), reward, done: isDead(next) }];
}

function parse(line: string): Request | undefined {
  try {
    return JSON.parse(line) ?? {};
  } catch {
    return undefined;
  }
}

let world: World | undefined;
let unfinished = "";
const [buffer, decoder] = [new Uint8Array(65536), new TextDecoder()];
for (let size; (size = Deno.stdin.readSync(buffer));) {
  const lines = (unfinished + decoder.decode(buffer.subarray(0, size), { stream: true })).split("\n");
  unfinished = lines.pop()!;
  for (const request of lines.map(parse)) {
    const [next, reply] = request === undefined ? [world, { error: "not JSON" }] : respond(world, request);
    world = next;
    console.log(JSON.stringify(reply));
  }
}
