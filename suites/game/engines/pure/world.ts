import type { Cell, EnemyState, InternalState, Observation, PlayerState, Setup } from "../../protocol.ts";

type Block = Cell & { points: number; isQuestion: boolean; isSiphoned: boolean };

/** All that is true of a game at one moment. */
export type World = Readonly<{
  seed: number;
  stage: number;
  turn: number;
  player: PlayerState;
  exit: Cell;
  pickups: readonly Cell[];
  blocks: readonly Block[];
  enemies: readonly EnemyState[];
  signals: readonly (Cell & { source: "siphon" | "schedule" })[];
  siphons: number;
  owed: number;
  due: number;
  calm: boolean;
  past?: World;
}>;

/** Every cell, row by row. */
export const GRID: Cell[] = Array.from({ length: 36 }, (_, index) => ({ row: Math.floor(index / 6), col: index % 6 }));

const isRim = (index: number): boolean => index % 5 === 0;
const CORNERS = GRID.filter(({ row, col }) => isRim(row) && isRim(col));
const MIDDLE = GRID.filter(({ row, col }) => !isRim(row) && !isRim(col));

/** A test for being on a cell. */
export const on = (cell: Cell) => (other: Cell): boolean => cell.row === other.row && cell.col === other.col;

/** Turns between scheduled tasks. */
export const intervalOf = ({ stage, siphons }: Pick<World, "stage" | "siphons">): number =>
  Math.max(13 - (stage + siphons), 4);

/** Those of some cells on which nothing stands. */
export const vacant = ({ player, blocks, enemies, signals }: World, cells: Cell[]): Cell[] =>
  cells.filter((cell) => ![player, ...blocks, ...enemies, ...signals].some(on(cell)));

/** The next random number. */
export const advance = (seed: number): number => Number(BigInt(seed) * 48271n % (2n ** 31n - 1n));

/** The item that a random number stands for. */
export const choose = <T>(items: T[], seed: number): T => items[seed % items.length];

/** An enemy with defaults for what is not said. */
export const enemyOf = (enemy: Cell & Partial<EnemyState>): EnemyState => ({
  row: enemy.row,
  col: enemy.col,
  hp: enemy.hp ?? 2,
  disabledTurns: enemy.disabledTurns ?? 0,
  isStunned: false,
  spawnedFromSiphon: enemy.spawnedFromSiphon ?? false,
  isFromScheduledTask: enemy.isFromScheduledTask ?? false,
});

function withBlocks(world: World, amount: number): World {
  if (amount === 0) return world;
  const where = advance(world.seed);
  const worth = advance(where);
  const seed = advance(worth);
  const cell = choose(vacant(world, MIDDLE), where);
  const block = { ...cell, points: worth % 9 + 1, isQuestion: seed % 4 === 0, isSiphoned: false };
  return withBlocks({ ...world, seed, blocks: [...world.blocks, block] }, amount - 1);
}

/** The start of a stage, with the player where they stand. */
export function enterStage(world: World, stage: number): World {
  const others = CORNERS.filter((corner) => !on(corner)(world.player));
  const exit = choose(others, advance(world.seed));
  const seed = advance(advance(world.seed));
  const cleared = { blocks: [], enemies: [], signals: [], owed: 0, calm: false, past: undefined };
  const due = world.turn + intervalOf({ ...world, stage });
  const pickups = others.filter((corner) => corner !== exit);
  return withBlocks({ ...world, ...cleared, seed, stage, exit, pickups, due }, seed % 7 + 5);
}

/** A world with just the given pieces; undefined if they are not lists of cells on the grid. */
export function worldFrom(setup: Setup | undefined, seed: number): World | undefined {
  if (!setup) return undefined;
  const { stage = 1, exit = GRID[35], dataSiphons: pickups = [], blocks = [], enemies = [] } = setup;
  const player = { ...GRID[0], hp: 3, dataSiphons: 0, score: 0, ...setup.player };
  const lists: Cell[][] = [[player, exit], pickups, blocks, enemies];
  if (!lists.every((list) => Array.isArray(list) && list.every((cell) => cell && GRID.some(on(cell))))) return;
  return {
    ...{ seed, stage, player, exit, pickups, turn: 0, signals: [], siphons: 0, owed: 0, calm: false },
    blocks: blocks.map(({ points = 1, isQuestion = false, ...cell }) => (
      { ...cell, points, isQuestion, isSiphoned: false }
    )),
    enemies: enemies.map(enemyOf),
    due: intervalOf({ stage, siphons: 0 }),
  };
}

/** The start of a game. */
export const newWorld = (seed: number): World =>
  enterStage(worldFrom({ player: choose(CORNERS, advance(seed)) }, advance(seed))!, 1);

/** What the player sees. */
export const visible = (world: World): Observation => ({
  stage: world.stage,
  turn: world.turn,
  player: world.player,
  exit: world.exit,
  dataSiphons: [...world.pickups],
  blocks: world.blocks.map((block) => ({
    ...block,
    points: block.isSiphoned || !block.isQuestion ? block.points : null,
  })),
  enemies: world.enemies.map(({ disabledTurns: _a, isStunned: _b, isFromScheduledTask: _c, ...seen }) => seen),
  transmissions: world.signals.map(({ source: _, ...cell }) => cell),
  scheduledTasksDisabled: world.calm,
});

/** What only implementation tests see. */
export const hidden = (world: World): InternalState => ({
  scheduledTaskInterval: intervalOf(world),
  nextScheduledTaskTurn: world.due,
  pendingSiphonTransmissions: world.owed,
  blockPoints: world.blocks.map((block) => block.points),
  enemies: [...world.enemies],
});
