// The game as objects that change in place.
import type { Request, Setup } from "../../protocol.ts";
import { Board } from "./board.ts";
import { Game } from "./game.ts";

let game: Game | undefined;

function boardFor(seed = 1): Board {
  if (!Number.isInteger(seed) || seed < 1 || seed >= 2147483647) throw new Error("invalid seed");
  return new Board(seed);
}

function reset(board: Board): Game {
  board.dropPlayer();
  board.generate();
  return new Game(board, 1);
}

function setState(board: Board, setup: Setup): Game {
  try {
    board.arrange(setup);
  } catch {
    throw new Error("invalid state");
  }
  return new Game(board, setup.stage ?? 1);
}

function current(): Game {
  if (!game) throw new Error("no game: send reset first");
  return game;
}

function answer(request: Request): unknown {
  switch (request?.action) {
    case "reset":
      game = reset(boardFor(request.seed));
      return { observation: game.observe() };
    case "setState":
      game = setState(boardFor(request.seed), request.state);
      return { observation: game.observe() };
    case "step":
      return current().step(request.move);
    case "getValidActions":
      return { validActions: current().validMoves() };
    case "getInternalState":
      return current().inspect();
    default:
      throw new Error("unknown action");
  }
}

/** The lines of stdin. Blocking reads start quicker than a stream, and every test starts an engine. */
function* lines(): Generator<string> {
  const [buffer, decoder] = [new Uint8Array(65536), new TextDecoder()];
  let unfinished = "";
  for (let size; (size = Deno.stdin.readSync(buffer));) {
    const parts = (unfinished + decoder.decode(buffer.subarray(0, size), { stream: true })).split("\n");
    unfinished = parts.pop()!;
    yield* parts;
  }
}

for (const line of lines()) {
  try {
    console.log(JSON.stringify(answer(JSON.parse(line))));
  } catch (error) {
    console.log(JSON.stringify({ error: error instanceof SyntaxError ? "not JSON" : (error as Error).message }));
  }
}
