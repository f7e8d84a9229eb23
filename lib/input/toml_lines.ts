import { attempt } from "../base/files.ts";
import { loadPackage } from "../deps/on_demand.ts";
import type { AST } from "../deps/toml_ast.ts";

/** The line on which a key or a list entry first appears, and the same for what is inside it. */
interface KeyLines {
  line?: number;
  inside: Map<string, KeyLines>;
}

/** A file with several errors is asked about several times in a row, and is parsed once. */
let latest: { text: string; root: KeyLines } | undefined;

/** The place at a path below `start`. Those that are new on the way get the line of `node`. */
function placeAt(start: KeyLines, path: readonly (string | number)[], node: AST.TOMLNode): KeyLines {
  let place = start;
  for (const key of path.map(String)) {
    if (!place.inside.has(key)) place.inside.set(key, { line: node.loc.start.line, inside: new Map() });
    place = place.inside.get(key)!;
  }
  return place;
}

function addPlaces(place: KeyLines, node: AST.TOMLNode): void {
  switch (node.type) {
    case "TOMLTopLevelTable":
    case "TOMLInlineTable":
      for (const entry of node.body) addPlaces(place, entry);
      break;
    case "TOMLTable": {
      const table = placeAt(place, node.resolvedKey, node);
      for (const entry of node.body) addPlaces(table, entry);
      break;
    }
    case "TOMLKeyValue": {
      const path = node.key.keys.map((key) => key.type === "TOMLBare" ? key.name : key.value);
      addPlaces(placeAt(place, path, node), node.value);
      break;
    }
    case "TOMLArray":
      node.elements.forEach((element, index) => addPlaces(placeAt(place, [index], element), element));
      break;
  }
}

function placesIn(text: string): KeyLines {
  const root: KeyLines = { inside: new Map() };
  // A line only adds to another message, so trouble in finding it must not take that message's place.
  const document = attempt(() => loadPackage("toml_ast").parseTOML(text, { tomlVersion: "1.1" }));
  if (document) addPlaces(root, document.body[0]);
  return root;
}

/**
 * The line of a key or a list entry in TOML text. For one that is not written, it is the line of the nearest table or
 * list around it, and undefined if there is none.
 */
export function lineOf(text: string, path: readonly string[]): number | undefined {
  if (latest?.text !== text) latest = { text, root: placesIn(text) };

  let place = latest.root;
  for (const key of path) {
    const inner = place.inside.get(key);
    if (!inner) break;
    place = inner;
  }
  return place.line;
}
