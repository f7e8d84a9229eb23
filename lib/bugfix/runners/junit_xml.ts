import { XMLParser, XMLValidator } from "../../deps/xml.ts";
import type { TestCase } from "../model/test_case.ts";

/** A `<testcase>`, before any runner's habits are taken into account. */
export interface JunitCase extends TestCase {
  classname: string;
  /** The names of the `<testsuite>` elements around it, outermost first. */
  suites: string[];
}

/** The parser's form of an element: its children under its tag, and its attributes under `:@`. */
type XmlNode = Record<string, unknown>;

const ENTITIES: Record<string, string> = { lt: "<", gt: ">", amp: "&", quot: '"', apos: "'" };

// Entities are decoded here: the parser caps their number, which a long traceback passes, and would expand a DTD's.
const parser = new XMLParser({
  preserveOrder: true,
  ignoreAttributes: false,
  attributeNamePrefix: "",
  parseTagValue: false,
  trimValues: false,
  processEntities: false,
  cdataPropName: "#cdata",
});

function decode(text: string): string {
  return text.replace(/&(?:(lt|gt|amp|quot|apos)|#(\d+|x[\da-fA-F]+));/g, (whole, name, number) => {
    if (name) return ENTITIES[name];

    const code = Number(`0${number}`);
    return code <= 0x10ffff ? String.fromCodePoint(code) : whole;
  });
}

function attribute(node: XmlNode, name: string): string {
  return decode((node[":@"] as Record<string, string> | undefined)?.[name] ?? "");
}

function textOf(nodes: readonly XmlNode[]): string {
  return nodes.map((node) => {
    const literal = node["#cdata"] as XmlNode[] | undefined;
    return literal ? literal.map((part) => part["#text"]).join("") : decode(String(node["#text"] ?? ""));
  }).join("").trim();
}

function messageOf(fault: XmlNode, traceback: string): string {
  // gotestsum gives every failure the message "Failed", and starts its text with go's own headings.
  const stated = attribute(fault, "message").replace(/^Failed$/, "");
  const firstLine = traceback.split("\n").find((line) => /\S/.test(line) && !/^\s*(?:=== [A-Z]|--- FAIL)/.test(line));
  return stated || firstLine?.trim() || "the test failed";
}

function readCase(node: XmlNode, suites: string[]): JunitCase {
  const children = node.testcase as XmlNode[];
  const faults = children.filter((child) => "failure" in child || "error" in child);
  const traceback = faults.map((fault) => textOf((fault.failure ?? fault.error) as XmlNode[])).join("\n\n");
  const skips = children.filter((child) => "skipped" in child);
  const isSkipped = skips.length > 0 || /^(?:notrun|skipped|disabled)$/.test(attribute(node, "status"));

  // Node reports a `todo` test that fails as both.
  const isFailed = faults.length > 0 && !skips.some((skip) => attribute(skip, "type") === "todo");

  return {
    name: attribute(node, "name"),
    classname: attribute(node, "classname"),
    suites,
    file: attribute(node, "file"),
    line: /^\d+$/.test(attribute(node, "line")) ? Number(attribute(node, "line")) : undefined,
    status: isFailed ? "failed" : isSkipped ? "skipped" : "passed",
    message: isFailed ? messageOf(faults[0], traceback) : "",
    traceback,
  };
}

function casesIn(nodes: readonly XmlNode[], suites: string[]): JunitCase[] {
  return nodes.flatMap((node) => {
    if ("testcase" in node) return [readCase(node, suites)];
    if ("testsuites" in node) return casesIn(node.testsuites as XmlNode[], suites);
    if (!("testsuite" in node)) return [];

    const [children, name] = [node.testsuite as XmlNode[], attribute(node, "name")];

    // Some runners put the failure of a suite's set-up right below the suite.
    const own = readCase({ ...node, testcase: children }, suites);
    return [...own.status === "failed" ? [own] : [], ...casesIn(children, [...suites, name])];
  });
}

/** The cases of a JUnit report. Throws if it is not well-formed, as when it was cut short. */
export function parseJunit(xml: string): JunitCase[] {
  const verdict = XMLValidator.validate(xml);
  if (verdict !== true) throw new Error(`line ${verdict.err.line}: ${verdict.err.msg}`);
  return casesIn(parser.parse(xml), []);
}
