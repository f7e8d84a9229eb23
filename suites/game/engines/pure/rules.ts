import type { Cell, Move } from "../../protocol.ts";
import { advance, choose, enemyOf, enterStage, GRID, intervalOf, on, vacant, type World } from "./world.ts";

type Scored = readonly [world: World, reward: number];

const MOVES: Move[] = ["up", "down", "left", "right", "siphon", "wait", "calm", "undo"];

const touches = (one: Cell, other: Cell): boolean => Math.hypot(one.row - other.row, one.col - other.col) === 1;

const towards = ({ row, col }: Cell, move: Move): Cell => ({
  row: row + Number(move === "down") - Number(move === "up"),
  col: col + Number(move === "right") - Number(move === "left"),
});

const tappable = ({ blocks, player }: World): World["blocks"] =>
  blocks.filter((block) => touches(block, player) && !block.isSiphoned);

function allows(world: World, move: Move): boolean {
  if (move === "wait") return true;
  if (move === "calm") return !world.calm;
  if (move === "undo") return world.past !== undefined;
  if (move === "siphon") return world.player.dataSiphons >= 1 && tappable(world).length >= 1;
  const isThere = on(towards(world.player, move));
  return GRID.some(isThere) && ![...world.blocks, ...world.signals].some(isThere);
}

/** Whether the game is over. */
export const isDead = ({ player }: World): boolean => player.hp < 1;

/** The action mask. */
export const legalMoves = (world: World): Move[] => MOVES.filter((move) => !isDead(world) && allows(world, move));

function siphoned(world: World): Scored {
  const tapped = tappable(world);
  const gain = tapped.reduce((sum, { points }) => sum + points, 0);
  return [{
    ...world,
    player: { ...world.player, dataSiphons: world.player.dataSiphons - 1, score: world.player.score + gain },
    blocks: world.blocks.map((block) => tapped.includes(block) ? { ...block, isSiphoned: true } : block),
    siphons: world.siphons + 1,
    owed: world.owed + tapped.length,
    due: world.due + 5,
  }, gain];
}

function pushed(world: World, cell: Cell): Scored {
  const victim = world.enemies.find(on(cell));
  if (victim) {
    const left = victim.hp > 1 ? [{ ...victim, hp: victim.hp - 1, isStunned: true }] : [];
    const enemies = world.enemies.flatMap((enemy) => enemy === victim ? left : [enemy]);
    return [{ ...world, enemies }, left.length > 0 || victim.isFromScheduledTask ? 0 : 1];
  }
  const pickups = world.pickups.filter((pickup) => !on(cell)(pickup));
  const dataSiphons = world.player.dataSiphons + world.pickups.length - pickups.length;
  const moved = { ...world, pickups, player: { ...world.player, ...cell, dataSiphons } };
  return on(cell)(world.exit) ? [enterStage(moved, world.stage + 1), 5] : [moved, 0];
}

function afterEnemy(world: World, index: number): World {
  const { player, enemies, enemies: { [index]: enemy } } = world;
  const changed = (changes?: object): World => ({ ...world, enemies: enemies.with(index, { ...enemy, ...changes }) });
  if (enemy.disabledTurns || enemy.isStunned) return changed({ disabledTurns: Math.max(enemy.disabledTurns - 1, 0) });
  if (touches(enemy, player)) return { ...world, player: { ...player, hp: player.hp - 1 } };
  const wishes = { up: player.row < enemy.row, down: player.row > enemy.row, left: player.col < enemy.col };
  const ways = Object.entries({ ...wishes, right: player.col > enemy.col }).filter(([, isCloser]) => isCloser);
  return changed(vacant(world, ways.map(([move]) => towards(enemy, move as Move)))[0]);
}

function withSignal(world: World, source: "siphon" | "schedule"): World {
  const seed = advance(world.seed);
  const cell = choose(vacant(world, GRID), seed);
  return cell ? { ...world, seed, signals: [...world.signals, { ...cell, source }] } : world;
}

function afterSpawns(world: World): World {
  const born = world.signals.map(({ source, ...cell }) =>
    enemyOf({
      ...cell,
      disabledTurns: 1,
      spawnedFromSiphon: source === "siphon",
      isFromScheduledTask: source === "schedule",
    })
  );
  const hatched = { ...world, signals: [], enemies: [...world.enemies, ...born] };
  const paid = world.owed > 0 ? withSignal({ ...hatched, owed: world.owed - 1 }, "siphon") : hatched;
  if (world.calm || world.turn < world.due) return paid;
  return withSignal({ ...paid, due: world.turn + intervalOf(world) }, "schedule");
}

function afterEnemies([world, reward]: Scored, index = 0): Scored {
  if (index === world.enemies.length) return [afterSpawns(world), reward];
  const next = afterEnemy(world, index);
  if (isDead(next)) return [next, reward - (world.enemies[index].spawnedFromSiphon ? 10 : 1)];
  return afterEnemies([next, reward], index + 1);
}

/** The world after a legal move, and the reward for it. */
export function play(world: World, move: Move): Scored {
  if (move === "undo") return [world.past!, 0];
  if (move === "calm") return [{ ...world, past: world, calm: true }, 0];
  const enemies = world.enemies.map((enemy) => ({ ...enemy, isStunned: false }));
  const begun = { ...world, past: world, turn: world.turn + 1, enemies };
  if (move === "wait") return afterEnemies([begun, 0]);
  const acted = move === "siphon" ? siphoned(begun) : pushed(begun, towards(world.player, move));
  return acted[0].stage === world.stage ? afterEnemies(acted) : acted;
}
