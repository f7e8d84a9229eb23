import * as z from "../../deps/zod.ts";
import { argument, complaint, json, label, tableOf, word } from "../../input/schema.ts";
import { dataSchema } from "../../safety/schema.ts";
import type { StepKind, StepsByKind } from "../step_types.ts";
import { commandSyntax } from "./command.ts";
import {
  contentMatcher,
  endingConflict,
  expectationFields,
  fileMode,
  functionSchema,
  literalPath,
  name,
  plainMatcher,
  refusing,
  signal,
  type StepSyntax,
  timeoutSeconds,
} from "./fields.ts";

/** How each kind of step is written, in TOML and in TypeScript alike. */
export const STEP_SYNTAX: { readonly [Kind in StepKind]: StepSyntax<StepsByKind[Kind]> } = {
  command: commandSyntax,

  pathExists: {
    key: "pathExists",
    placeKeys: ["pathExists"],
    resembles: (data) => "pathExists" in data,
    schema: ({ dialect }) => tableOf<StepsByKind["pathExists"]>()(dialect, { name, pathExists: word }),
  },

  pathAbsent: {
    key: "pathAbsent",
    placeKeys: ["pathAbsent"],
    resembles: (data) => "pathAbsent" in data,
    schema: ({ dialect }) => tableOf<StepsByKind["pathAbsent"]>()(dialect, { name, pathAbsent: literalPath(dialect) }),
  },

  write: {
    key: "write",
    placeKeys: ["write"],
    typedKeys: ["mode"],
    resembles: (data) => "write" in data && "content" in data,
    schema: ({ dialect }) =>
      tableOf<StepsByKind["write"]>()(dialect, {
        name,
        write: literalPath(dialect),
        content: dataSchema(dialect),
        mode: fileMode.optional(),
      }),
  },

  file: {
    key: "file",
    placeKeys: ["file"],
    typedKeys: ["mode"],
    resembles: (data) => "file" in data && "content" in data,
    schema: (context) =>
      tableOf<StepsByKind["file"]>()(context.dialect, {
        name,
        file: word,
        content: contentMatcher(context).optional(),
        mode: fileMode.optional(),
      }).refine(({ content, mode }) => content !== undefined || mode !== undefined, {
        message: complaint("checks nothing of the file", "add content or mode"),
        when: ({ issues }) => issues.length === 0,
      }),
  },

  called: {
    key: "called",
    typedKeys: ["times"],
    schema: (context) =>
      tableOf<StepsByKind["called"]>()(context.dialect, {
        name,
        called: word,
        with: z.union([z.array(argument), plainMatcher(context)]).optional(),
        stdin: plainMatcher(context).optional(),
        times: z.int().nonnegative().optional(),
      }),
  },

  requested: {
    key: "requested",
    typedKeys: ["times"],
    schema: (context) =>
      tableOf<StepsByKind["requested"]>()(context.dialect, {
        name,
        requested: word,
        with: plainMatcher(context).optional(),
        body: plainMatcher(context).optional(),
        times: z.int().nonnegative().optional(),
      }),
  },

  wait: {
    key: "wait",
    schema: (context) =>
      tableOf<StepsByKind["wait"]>()(context.dialect, {
        name,
        wait: label,
        timeoutSeconds,
        ...expectationFields(context),
      }).superRefine(refusing((step) => endingConflict(step, context.dialect))),
  },

  stop: {
    key: "stop",
    typedKeys: ["expectRc", "timeoutSeconds", "actionable", "group"],
    schema: (context) =>
      tableOf<StepsByKind["stop"]>()(context.dialect, {
        name,
        stop: label,
        signal: signal.optional(),
        group: z.boolean().optional(),
        timeoutSeconds,
        ...expectationFields(context),
      }).superRefine(refusing((step) => endingConflict(step, context.dialect))),
  },

  request: {
    key: "request",
    typedKeys: ["timeoutSeconds"],
    jsonKeys: ["request", "reply"],
    schema: ({ dialect }) =>
      tableOf<StepsByKind["request"]>()(dialect, {
        name,
        request: z.record(z.string(), json),
        reply: json.optional(),
        timeoutSeconds,
      }),
  },

  faulted: {
    key: "faulted",
    isOnlyAfterFault: true,
    schema(context) {
      const matcher = plainMatcher(context).optional();
      return tableOf<StepsByKind["faulted"]>()(context.dialect, {
        name,
        faulted: z.enum(["failed", "succeeded", "any"]),
        stdout: matcher,
        stderr: matcher,
        output: matcher,
      }).refine(({ stdout, stderr, output }) => (stdout ?? stderr ?? output) !== undefined, {
        message: complaint("checks nothing of the faulted run", "add stdout, stderr or output"),
        when: ({ issues }) => issues.length === 0,
      });
    },
  },

  function: {
    key: "fn",
    isTypeScriptOnly: true,
    resembles: (data) => typeof data.fn === "function",
    schema: ({ dialect }) =>
      tableOf<StepsByKind["function"]>()(dialect, { name, fn: functionSchema<StepsByKind["function"]["fn"]>() }),
  },
};
