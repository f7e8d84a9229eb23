import type { Fault } from "../../model/faults.ts";
import type { Point } from "../points.ts";
import type { FaultDefinition } from "./definition.ts";
import { diskFault } from "./disk.ts";
import { signalFault } from "./signal.ts";
import { spawnFault } from "./spawn.ts";
import { stdoutFault } from "./stdout.ts";

/** How each fault is planned, injected and judged. */
export const FAULT_TABLE: Readonly<Record<Fault, FaultDefinition>> = {
  disk: diskFault,
  spawn: spawnFault,
  signal: signalFault,
  stdout: stdoutFault,
};

/** The name by which `--only` knows a point. */
export function pointId(point: Point): string {
  return [point.fault, ...FAULT_TABLE[point.fault].idParts(point)].join(":");
}

/** The point's id within a finding's id, which has its kind in front. Any other text is returned as it is. */
export function pointIdIn(id: string): string {
  const [first, ...rest] = id.split(":");
  const isFindingId = !Object.hasOwn(FAULT_TABLE, first) && Object.hasOwn(FAULT_TABLE, rest[0]);
  return isFindingId ? rest.join(":") : id;
}
