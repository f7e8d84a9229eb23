import type { Fault } from "../../model/faults.ts";
import type { Point } from "../points.ts";
import type { FaultDefinition } from "./definition.ts";
import { deniedFault } from "./denied.ts";
import { diskFault } from "./disk.ts";
import { fullFault } from "./full.ts";
import { helperFault } from "./helper.ts";
import { killFault } from "./kill.ts";
import { netFault } from "./net.ts";
import { powerFault } from "./power.ts";
import { readFault } from "./read.ts";
import { shortFault } from "./short.ts";
import { signalFault } from "./signal.ts";
import { spawnFault } from "./spawn.ts";
import { stdoutFault } from "./stdout.ts";

/** How each fault is planned, injected and judged. */
export const FAULT_TABLE: Readonly<Record<Fault, FaultDefinition>> = {
  disk: diskFault,
  spawn: spawnFault,
  signal: signalFault,
  stdout: stdoutFault,
  full: fullFault,
  short: shortFault,
  read: readFault,
  denied: deniedFault,
  helper: helperFault,
  net: netFault,
  kill: killFault,
  power: powerFault,
};

/** The name by which `--only` knows a point. */
export function pointId(point: Point): string {
  const { fault, place, variant } = point;
  const usual = place ? [place.operation, place.subject, place.nth] : [variant];
  return [fault, ...FAULT_TABLE[fault].idParts?.(point) ?? usual].join(":");
}

/** The point's id within a finding's id, which has its kind in front. Any other text is returned as it is. */
export function pointIdIn(id: string): string {
  const [first, ...rest] = id.split(":");
  const isFindingId = !Object.hasOwn(FAULT_TABLE, first) && Object.hasOwn(FAULT_TABLE, rest[0]);
  return isFindingId ? rest.join(":") : id;
}
