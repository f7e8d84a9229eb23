// Writes the JSON Schemas from the zod schemas that badguys itself validates with, to this folder or the one given.
import { isTable } from "../lib/base/data.ts";
import { configSchema } from "../lib/config/schema.ts";
import * as z from "../lib/deps/zod.ts";
import { VARIANT_KEYS } from "../lib/formats/toml.ts";
import { ALTERNATIVES, argv, TOML } from "../lib/input/schema.ts";
import { setupSchema, tomlTestSchema } from "../lib/model/schema.ts";
import { CONFIG_KEYS, TEST_KEYS } from "./descriptions.ts";

type Json = Record<string, unknown>;

const DRAFT = "http://json-schema.org/draft-07/schema#";
const PLACEHOLDER = { type: "string", pattern: "\\{\\{\\s*[A-Za-z_][\\w-]*\\s*\\}\\}" };
/** A repeated part that is longer than this, as JSON, is written once under `definitions`. */
const LONGEST_REPEATED = 150;

/** Rebuilds the schemas directly inside a schema. `key` is the property that each describes, if any. */
function mapParts(schema: Json, change: (part: Json, key?: string) => Json): Json {
  const result = { ...schema };
  for (const keyword of ["items", "additionalProperties"]) {
    if (isTable(schema[keyword])) result[keyword] = change(schema[keyword]);
  }
  if (Array.isArray(schema.anyOf)) result.anyOf = schema.anyOf.map((part) => change(part));
  if (isTable(schema.properties)) {
    const entries = Object.entries(schema.properties).map(([key, part]) => [key, change(part as Json, key)]);
    result.properties = Object.fromEntries(entries);
  }
  return result;
}

/** The only references are those of "any JSON", which every TOML value but a date is. */
function withoutReferences(schema: Json): Json {
  return "$ref" in schema || "allOf" in schema ? {} : mapParts(schema, withoutReferences);
}

function convert(schema: z.ZodType): Json {
  const { $schema: _draft, definitions: _definitions, ...converted } = z.toJSONSchema(schema, {
    io: "input",
    target: "draft-7",
    override({ zodSchema, jsonSchema }): void {
      const alternatives = ALTERNATIVES.get(zodSchema);
      if (alternatives) Object.assign(jsonSchema, { anyOf: alternatives().map(convert) });
      if (zodSchema as unknown === argv) jsonSchema.minItems = 1;
      // Editors that are not written in JavaScript do not know \0.
      if (jsonSchema.pattern) jsonSchema.pattern = jsonSchema.pattern.replace("\\0", "\\x00");
    },
  });
  return withoutReferences(converted);
}

function takesAnyPlaceholder({ type, pattern, enum: choices, const: only, anyOf }: Json): boolean {
  if (Array.isArray(anyOf)) return anyOf.some(takesAnyPlaceholder);
  return type === undefined || (type === "string" && [pattern, choices, only].every((limit) => limit === undefined));
}

function withPlaceholdersInside(schema: Json): Json {
  return mapParts(schema, schema.anyOf ? withPlaceholdersInside : orPlaceholder);
}

/** Placeholders are filled in before validation, so one may stand for any value. */
function orPlaceholder(schema: Json): Json {
  const inner = withPlaceholdersInside(schema);
  if (takesAnyPlaceholder(schema)) return inner;
  return { anyOf: [...inner.anyOf as Json[] ?? [inner], { $ref: "#/definitions/placeholder" }] };
}

/** Moves the schemas of properties that occur more than once into `definitions`, named after their first use. */
function sharingRepeats(schema: Json, definitions: Record<string, Json>): Json {
  const whole = JSON.stringify(schema);
  const names = new Map<string, string>();
  const share = (part: Json, key?: string): Json => {
    const text = JSON.stringify(part);
    const isRepeated = text.length > LONGEST_REPEATED && whole.indexOf(text) !== whole.lastIndexOf(text);
    if (key === undefined || !isRepeated) return mapParts(part, share);
    if (!names.has(text)) {
      const inner = mapParts(part, share);
      const name = key in definitions ? `${key}_${names.size}` : key;
      names.set(text, name);
      definitions[name] = inner;
    }
    return { $ref: `#/definitions/${names.get(text)}` };
  };
  return { ...mapParts(schema, share), definitions };
}

/** Gives each key its description. `parent` is the key of the table that it stands in. */
function described(schema: Json, texts: Readonly<Record<string, string>>, parent = ""): Json {
  return mapParts(schema, (part, key) => {
    if (key === undefined) return described(part, texts, parent);
    return { description: texts[`${parent}.${key}`] ?? texts[key], ...described(part, texts, key) };
  });
}

/** The JSON Schemas, by file name. */
export function jsonSchemas(): Record<string, Json> {
  const test = mapParts(
    convert(tomlTestSchema()),
    (part, key) => VARIANT_KEYS.includes(key!) ? part : orPlaceholder(part),
  );
  const setup = mapParts(convert(setupSchema(TOML)), orPlaceholder);
  return {
    "config.schema.json": { $schema: DRAFT, title: "badguys config", ...described(convert(configSchema), CONFIG_KEYS) },
    "test.schema.json": {
      $schema: DRAFT,
      title: "badguys test",
      ...sharingRepeats(described(test, TEST_KEYS), { placeholder: PLACEHOLDER }),
    },
    "setup.schema.json": {
      $schema: DRAFT,
      title: "badguys set-up file",
      ...sharingRepeats(described(setup, TEST_KEYS), { placeholder: PLACEHOLDER }),
    },
  };
}

if (import.meta.main) {
  const [folder = import.meta.dirname] = Deno.args;
  for (const [name, schema] of Object.entries(jsonSchemas())) {
    Deno.writeTextFileSync(`${folder}/${name}`, `${JSON.stringify(schema, null, 2)}\n`);
  }
}
