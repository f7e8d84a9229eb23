import type { Cell, EnemyState, InternalState, Move, Observation, StepResult } from "../../protocol.ts";
import { at, type Board, distance, isOnGrid } from "./board.ts";

const DIRECTIONS = { up: [-1, 0], down: [1, 0], left: [0, -1], right: [0, 1] };
const SHORTEST_INTERVAL = 4;
const SIPHON_DELAY = 5;

type Direction = keyof typeof DIRECTIONS;

/** One game, changed in place by each move. */
export class Game {
  private turn = 0;
  private siphonsUsed = 0;
  private pendingTransmissions = 0;
  private isCalm = false;
  private nextTaskTurn: number;
  /** The game as it was before the last move. */
  private earlier: Game | undefined = undefined;
  private reward = 0;

  constructor(private board: Board, private stage: number) {
    this.nextTaskTurn = this.interval;
  }

  private get interval(): number {
    return Math.max(SHORTEST_INTERVAL, 13 - this.stage - this.siphonsUsed);
  }

  validMoves(): Move[] {
    const { player, blocks, transmissions } = this.board;
    if (player.hp <= 0) return [];
    const moves: Move[] = (Object.keys(DIRECTIONS) as Direction[]).filter((direction) => {
      const cell = this.ahead(direction);
      return isOnGrid(cell) && !at(blocks, cell) && !at(transmissions, cell);
    });
    if (player.dataSiphons > 0 && this.blocksInReach().length > 0) moves.push("siphon");
    moves.push("wait");
    if (!this.isCalm) moves.push("calm");
    if (this.earlier) moves.push("undo");
    return moves;
  }

  step(move: Move): StepResult {
    if (!this.validMoves().includes(move)) throw new Error(`invalid move: ${move}`);
    this.reward = 0;
    if (move === "undo") Object.assign(this, this.earlier);
    else {
      this.earlier = Object.assign(new Game(this.board, this.stage), this, { board: this.board.copy() });
      if (move === "calm") this.isCalm = true;
      else this.playTurn(move);
    }
    return { observation: this.observe(), reward: this.reward, done: this.board.player.hp <= 0 };
  }

  observe(): Observation {
    const { player, exit, dataSiphons, blocks, enemies, transmissions } = this.board;
    return {
      stage: this.stage,
      turn: this.turn,
      player,
      exit,
      dataSiphons,
      blocks: blocks.map((block) => block.isQuestion && !block.isSiphoned ? { ...block, points: null } : block),
      enemies: enemies.map(({ row, col, hp, spawnedFromSiphon }) => ({ row, col, hp, spawnedFromSiphon })),
      transmissions: transmissions.map(({ row, col }) => ({ row, col })),
      scheduledTasksDisabled: this.isCalm,
    };
  }

  inspect(): InternalState {
    return {
      scheduledTaskInterval: this.interval,
      nextScheduledTaskTurn: this.nextTaskTurn,
      pendingSiphonTransmissions: this.pendingTransmissions,
      blockPoints: this.board.blocks.map(({ points }) => points),
      enemies: this.board.enemies,
    };
  }

  private ahead(direction: Direction): Cell {
    const [rows, cols] = DIRECTIONS[direction];
    return { row: this.board.player.row + rows, col: this.board.player.col + cols };
  }

  private blocksInReach(): Board["blocks"] {
    return this.board.blocks.filter((block) => !block.isSiphoned && distance(block, this.board.player) === 1);
  }

  private playTurn(move: Direction | "siphon" | "wait"): void {
    const { board } = this;
    this.turn++;
    for (const enemy of board.enemies) enemy.isStunned = false;
    if (move === "siphon") this.siphon();
    else if (move !== "wait") {
      const cell = this.ahead(move);
      const enemy = at(board.enemies, cell);
      if (enemy) this.attack(enemy);
      else if (this.walk(cell)) return this.nextStage();
    }
    for (const enemy of board.enemies) {
      this.moveEnemy(enemy);
      if (board.player.hp > 0) continue;
      this.reward += enemy.spawnedFromSiphon ? -10 : -1;
      return;
    }
    this.spawn();
  }

  private siphon(): void {
    for (const block of this.blocksInReach()) {
      block.isSiphoned = true;
      this.board.player.score += block.points;
      this.reward += block.points;
      this.pendingTransmissions++;
    }
    this.board.player.dataSiphons--;
    this.siphonsUsed++;
    this.nextTaskTurn += SIPHON_DELAY;
  }

  private attack(enemy: EnemyState): void {
    enemy.isStunned = true;
    if (--enemy.hp > 0) return;
    this.board.enemies.splice(this.board.enemies.indexOf(enemy), 1);
    if (!enemy.isFromScheduledTask) this.reward++;
  }

  /** Returns whether the player has reached the exit. */
  private walk(cell: Cell): boolean {
    const { player, dataSiphons, exit } = this.board;
    Object.assign(player, cell);
    const found = at(dataSiphons, cell);
    if (found) player.dataSiphons += dataSiphons.splice(dataSiphons.indexOf(found), 1).length;
    return distance(cell, exit) === 0;
  }

  private nextStage(): void {
    this.stage++;
    this.reward += 5;
    this.board.generate();
    this.isCalm = false;
    this.pendingTransmissions = 0;
    this.nextTaskTurn = this.turn + this.interval;
    this.earlier = undefined;
  }

  private moveEnemy(enemy: EnemyState): void {
    const { player } = this.board;
    if (enemy.disabledTurns > 0) enemy.disabledTurns--;
    else if (enemy.isStunned) return;
    else if (distance(enemy, player) === 1) player.hp--;
    else {
      const vertical = { row: enemy.row + Math.sign(player.row - enemy.row), col: enemy.col };
      const horizontal = { row: enemy.row, col: enemy.col + Math.sign(player.col - enemy.col) };
      Object.assign(enemy, [vertical, horizontal].find((cell) => this.board.isFree(cell)));
    }
  }

  private spawn(): void {
    const { board } = this;
    for (const { row, col, isScheduled } of board.transmissions.splice(0)) {
      board.addEnemy({ row, col, disabledTurns: 1, spawnedFromSiphon: !isScheduled, isFromScheduledTask: isScheduled });
    }
    if (this.pendingTransmissions > 0) {
      this.pendingTransmissions--;
      board.transmit(false);
    }
    if (!this.isCalm && this.turn >= this.nextTaskTurn) {
      board.transmit(true);
      this.nextTaskTurn = this.turn + this.interval;
    }
  }
}
