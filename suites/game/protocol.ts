// The messages of the game. These types are all that the engines have in common; the rules are in README.md.

/** Row 0 is the top, and column 0 the left. */
export interface Cell {
  row: number;
  col: number;
}

/** What the player can do in a step. */
export type Move = "up" | "down" | "left" | "right" | "siphon" | "wait" | "calm" | "undo";

/** The player, with the data siphons in hand. */
export interface PlayerState extends Cell {
  hp: number;
  dataSiphons: number;
  score: number;
}

/** An enemy, with what the player cannot see of it. */
export interface EnemyState extends Cell {
  hp: number;
  disabledTurns: number;
  isStunned: boolean;
  spawnedFromSiphon: boolean;
  isFromScheduledTask: boolean;
}

/** What the player sees. */
export interface Observation {
  stage: number;
  turn: number;
  player: PlayerState;
  exit: Cell;
  dataSiphons: Cell[];
  /** The points of a question block are null until it is siphoned. */
  blocks: (Cell & { points: number | null; isQuestion: boolean; isSiphoned: boolean })[];
  enemies: (Cell & Pick<EnemyState, "hp" | "spawnedFromSiphon">)[];
  transmissions: Cell[];
  scheduledTasksDisabled: boolean;
}

/** The reply to `step`. */
export interface StepResult {
  observation: Observation;
  reward: number;
  done: boolean;
}

/** The reply to `getInternalState`. */
export interface InternalState {
  scheduledTaskInterval: number;
  nextScheduledTaskTurn: number;
  pendingSiphonTransmissions: number;
  blockPoints: number[];
  enemies: EnemyState[];
}

/** What `setState` puts on an empty board. */
export interface Setup {
  stage?: number;
  player?: Partial<PlayerState>;
  exit?: Cell;
  dataSiphons?: Cell[];
  blocks?: (Cell & { points?: number; isQuestion?: boolean })[];
  enemies?: (Cell & Partial<Omit<EnemyState, "isStunned">>)[];
}

/** One line of an engine's stdin. */
export type Request =
  | { action: "reset"; seed?: number }
  | { action: "setState"; state: Setup; seed?: number }
  | { action: "step"; move: Move }
  | { action: "getValidActions" }
  | { action: "getInternalState" };
