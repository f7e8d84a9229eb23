import * as z from "../deps/zod.ts";
import { complaint, type Dialect, tableOf } from "../input/schema.ts";
import { connectEntryFlaw, type EntryFlaw, writeEntryFlaw } from "./entries.ts";
import { FENCE_MODES, type FenceSettings } from "./settings.ts";

function entries(flawOf: (entry: string) => EntryFlaw | undefined): z.ZodType<string[], unknown> {
  return z.array(
    z.string().superRefine((entry, context) => {
      const flaw = flawOf(entry);
      if (flaw) context.addIssue({ code: "custom", message: complaint(flaw.what, flaw.fix) });
    }),
  );
}

/** The keys of the config's `[fence]` table. */
export const FENCE_KEYS = {
  mode: z.enum(FENCE_MODES).default("block"),
  write: entries(writeEntryFlaw).default([]),
  connect: entries(connectEntryFlaw).default([]),
  offline: z.boolean().default(false),
};

/** A test's own `fence` table. */
export function testFenceSchema(dialect: Dialect): z.ZodType<Partial<FenceSettings>, unknown> {
  return tableOf<Partial<FenceSettings>>()(dialect, {
    mode: z.enum(FENCE_MODES).optional(),
    write: entries(writeEntryFlaw).optional(),
    connect: entries(connectEntryFlaw).optional(),
    offline: z.boolean().optional(),
  });
}
