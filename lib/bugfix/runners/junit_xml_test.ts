import assert from "node:assert/strict";
import { parseJunit } from "./junit_xml.ts";

Deno.test("JUnit: CDATA is literal, and a suite's own error is a failure", () => {
  const cases = parseJunit(`<testsuites><testsuite name="s"><error message="set-up"/>
    <testcase name="007"><failure><![CDATA[a &lt; b]]> &amp;lt; &#x263A;</failure></testcase></testsuite></testsuites>`);
  assert.deepEqual(cases.map(({ name, message }) => [name, message]), [["s", "set-up"], ["007", "a &lt; b &lt; ☺"]]);
});
