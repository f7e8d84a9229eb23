import type { Cell, EnemyState, PlayerState, Setup } from "../../protocol.ts";

const SIZE = 6;
const CORNERS: Cell[] = [{ row: 0, col: 0 }, { row: 0, col: 5 }, { row: 5, col: 0 }, { row: 5, col: 5 }];

/** Steps between two cells. */
export function distance(from: Cell, to: Cell): number {
  return Math.abs(from.row - to.row) + Math.abs(from.col - to.col);
}

/** The thing that stands on a cell. */
export function at<T extends Cell>(things: T[], cell: Cell): T | undefined {
  return things.find((thing) => distance(thing, cell) === 0);
}

/** Whether a cell is on the grid. */
export function isOnGrid({ row, col }: Cell): boolean {
  return [row, col].every((index) => Number.isInteger(index) && index >= 0 && index < SIZE);
}

/** The pieces, and the dice that place them. */
export class Board {
  player: PlayerState = { row: 0, col: 0, hp: 3, dataSiphons: 0, score: 0 };
  exit: Cell = { row: 5, col: 5 };
  dataSiphons: Cell[] = [];
  blocks: (Cell & { points: number; isQuestion: boolean; isSiphoned: boolean })[] = [];
  enemies: EnemyState[] = [];
  transmissions: (Cell & { isScheduled: boolean })[] = [];

  constructor(private dice: number) {}

  /** Places exactly the given pieces. */
  arrange({ player, exit = this.exit, dataSiphons = [], blocks = [], enemies = [] }: Setup): void {
    Object.assign(this.player, player);
    this.exit = exit;
    this.dataSiphons = dataSiphons;
    for (const block of blocks) this.blocks.push({ points: 1, isQuestion: false, ...block, isSiphoned: false });
    for (const enemy of enemies) this.addEnemy(enemy);
    if (![this.player, exit, ...dataSiphons, ...blocks, ...enemies].every(isOnGrid)) throw new Error("invalid state");
  }

  /** Puts the player in a random corner. */
  dropPlayer(): void {
    Object.assign(this.player, this.draw([...CORNERS]));
  }

  /** Lays out a new stage around the player. */
  generate(): void {
    this.enemies = [];
    this.transmissions = [];
    this.dataSiphons = CORNERS.filter((corner) => distance(corner, this.player) > 0);
    this.exit = this.draw(this.dataSiphons);
    this.blocks = [];
    const spots = this.freeCells(1);
    for (let left = 5 + this.roll(7); left > 0; left--) {
      const spot = this.draw(spots);
      this.blocks.push({ ...spot, points: 1 + this.roll(9), isQuestion: this.roll(4) === 0, isSiphoned: false });
    }
  }

  addEnemy(enemy: Cell & Partial<EnemyState>): void {
    const plain = { hp: 2, disabledTurns: 0, spawnedFromSiphon: false, isFromScheduledTask: false };
    this.enemies.push({ ...plain, ...enemy, isStunned: false });
  }

  /** Puts a transmission on a random free cell, if there is one. */
  transmit(isScheduled: boolean): void {
    const spots = this.freeCells(0);
    if (spots.length > 0) this.transmissions.push({ ...this.draw(spots), isScheduled });
  }

  isFree(cell: Cell): boolean {
    return !at<Cell>([this.player, ...this.blocks, ...this.enemies, ...this.transmissions], cell);
  }

  copy(): Board {
    return Object.assign(new Board(this.dice), structuredClone(this));
  }

  private freeCells(margin: number): Cell[] {
    const cells: Cell[] = [];
    for (let row = margin; row < SIZE - margin; row++) {
      for (let col = margin; col < SIZE - margin; col++) if (this.isFree({ row, col })) cells.push({ row, col });
    }
    return cells;
  }

  private roll(sides: number): number {
    this.dice = this.dice * 48271 % 2147483647;
    return this.dice % sides;
  }

  /** Takes a random cell out of a list. */
  private draw(cells: Cell[]): Cell {
    return cells.splice(this.roll(cells.length), 1)[0];
  }
}
