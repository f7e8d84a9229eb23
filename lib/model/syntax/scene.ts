// How stubs, servers, variables and PATH are written.
import * as z from "../../deps/zod.ts";
import { argument, complaint, type Dialect, type Fields, fieldsOf, tableOf, word } from "../../input/schema.ts";
import { envSchema } from "../../safety/schema.ts";
import { matcherSchema } from "../matcher_schema.ts";
import type { Scene, ServerAnswer, Stub } from "../scene_types.ts";
import type { TestMeta } from "../types.ts";
import { exitCode, placeholderName, refusing } from "./fields.ts";

const times = z.int().positive().optional();
const delaySeconds = z.number().nonnegative().optional();

/** One answer or a list of them. An answer behind one that takes everything could never be given. */
function answers<Answer extends Pick<Stub, "with" | "times">>(
  answer: z.ZodType<Answer, unknown>,
): z.ZodType<Answer | Answer[], unknown> {
  const list = z.array(answer).min(1).superRefine(refusing((all) => {
    const greedy = all.findIndex((one) => one.with === undefined && one.times === undefined);
    if (greedy < 0 || greedy === all.length - 1) return undefined;
    return complaint(
      `answer ${greedy + 1} fits everything, so those after it are never given`,
      "move it to the end, or give it with or times",
    );
  }));
  return z.union([answer, list]);
}

function stubConflict(stub: Stub): string | undefined {
  const canned = (["rc", "stdout", "stderr"] as const).find((key) => stub[key] !== undefined);
  if (!stub.passthrough || !canned) return undefined;
  return complaint(`has both passthrough and ${canned}`, "keep one: the real program gives its own answer");
}

function stubsSchema(dialect: Dialect): z.ZodType<Scene["stubs"], unknown> {
  const program = z.string().regex(
    /^\w[\w.+-]*$/,
    complaint("is not a program's name", "write the name without a path"),
  );
  const stub = tableOf<Stub>()(dialect, {
    with: z.union([z.array(argument), matcherSchema(dialect, { snapshots: false })]).optional(),
    times,
    delaySeconds,
    readsStdin: z.boolean().optional(),
    passthrough: z.boolean().optional(),
    rc: exitCode.optional(),
    stdout: z.string().optional(),
    stderr: z.string().optional(),
  }).superRefine(refusing(stubConflict));
  return z.record(program, answers(stub)).optional();
}

function answerConflict(answer: ServerAnswer): string | undefined {
  if (answer.fault === undefined) return undefined;
  if (answer.fault === "truncate") {
    return answer.body === "" ? complaint("an empty body cannot be truncated", "give it a body") : undefined;
  }

  const unsent = (["status", "headers", "body"] as const).find((key) => answer[key] !== undefined);
  return unsent && complaint(`has ${unsent}, but a ${answer.fault} sends nothing`, `remove ${unsent} or fault`);
}

/** The scripted HTTP servers of a test, by name. */
export function serversSchema(dialect: Dialect): z.ZodType<TestMeta["servers"], unknown> {
  const header = z.string().regex(
    /^[\w!#$%&'*+.^`|~-]+$/,
    complaint("is not the name of a header", "write a name such as Retry-After"),
  );
  const value = z.string().regex(/^[^\r\n\0]*$/, complaint("is more than one line", "write it on one line"));
  const answer = tableOf<ServerAnswer>()(dialect, {
    with: matcherSchema(dialect, { snapshots: false }).optional(),
    times,
    delaySeconds,
    status: z.int().min(200).max(599).optional(),
    headers: z.record(header, value).optional(),
    body: z.string().optional(),
    fault: z.enum(["reset", "stall", "truncate"]).optional(),
  }).superRefine(refusing(answerConflict));
  return z.record(placeholderName, answers(answer)).optional();
}

/** The fields that both a test and its plan may have. */
export function sceneFields(dialect: Dialect): Fields<Scene> {
  const folder = word.refine(
    (path) => !/^[~$]|:/.test(path),
    complaint("has a colon, or starts with ~ or $", "list each folder by itself, and write {{home}} for ~"),
  );
  return fieldsOf<Scene>()({
    env: envSchema.optional(),
    path: z.array(folder).optional(),
    stubs: stubsSchema(dialect),
  });
}
