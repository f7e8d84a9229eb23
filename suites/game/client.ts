// What the tests share: a typed client for either engine, and a few boards.
import assert from "node:assert/strict";
import type { Context, Session } from "badguys";
import type { Cell, InternalState, Move, Observation, Request, Setup, StepResult } from "./protocol.ts";

/** Blocks that shut the player into the top left corner, where no enemy can reach. */
export const SHELTER: Cell[] = [{ row: 0, col: 1 }, { row: 1, col: 0 }];

/** A block under each of the first five cells of the top row, and a player who can siphon them all and live. */
export const GALLERY: Setup = {
  player: { hp: 99, dataSiphons: 5 },
  blocks: [0, 1, 2, 3, 4].map((col) => ({ row: 1, col })),
};

/** Enough seeds to meet every corner and every number of blocks. */
export const SEEDS: number[] = Array.from({ length: 60 }, (_, index) => index + 1);

/** The four corners, as `place` writes them. */
export const CORNERS: string[] = ["0,0", "0,5", "5,0", "5,5"];

/** `row,col`. */
export function place({ row, col }: Cell): string {
  return `${row},${col}`;
}

/** A session with the current target, in which an `{ error }` reply fails the test. */
export class Client {
  /** The latest observation. */
  seen!: Observation;
  readonly #session: Session;

  constructor(ctx: Context) {
    this.#session = ctx.session();
  }

  async reset(seed: number): Promise<Observation> {
    return this.seen = (await this.#ask<StepResult>({ action: "reset", seed })).observation;
  }

  async setState(state: Setup, seed?: number): Promise<Observation> {
    return this.seen = (await this.#ask<StepResult>({ action: "setState", state, seed })).observation;
  }

  async step(move: Move): Promise<StepResult> {
    const result = await this.#ask<StepResult>({ action: "step", move });
    this.seen = result.observation;
    return result;
  }

  async validActions(): Promise<Move[]> {
    return (await this.#ask<{ validActions: Move[] }>({ action: "getValidActions" })).validActions;
  }

  internalState(): Promise<InternalState> {
    return this.#session.internalState();
  }

  /** Plays the moves in a round, and returns the turns after which a transmission was on the board. */
  async transmissionTurns(turns: number, moves: Move[] = ["wait"]): Promise<number[]> {
    const found: number[] = [];
    for (let index = 0; index < turns; index++) {
      const { observation } = await this.step(moves[index % moves.length]);
      if (observation.transmissions.length > 0) found.push(observation.turn);
    }
    return found;
  }

  /** Gets one cell further, fighting or waiting for whatever is in the way. */
  async advance(move: Move): Promise<void> {
    const start = place(this.seen.player);
    for (let tries = 0; place(this.seen.player) === start; tries++) {
      assert.ok(tries < 20, `the player cannot go ${move} from ${start}`);
      await this.step((await this.validActions()).includes(move) ? move : "wait");
    }
  }

  /** Plays from a cell next to the exit into a stage that the seed lays out. */
  async enterStage(stage: number, seed: number): Promise<Observation> {
    await this.setState({ stage: stage - 1, player: { row: 5, col: 4 } }, seed);
    return (await this.step("right")).observation;
  }

  async #ask<Reply>(request: Request): Promise<Reply> {
    const reply = await this.#session.request(request);
    assert.equal(reply.error, undefined, `${JSON.stringify(request)} was refused: ${reply.error}`);
    return reply;
  }
}
