// Stubs with several answers, servers and terminals.
import { assertExit, assertPassed } from "../support/assertions.ts";
import { suite, TempProject, tsTest } from "../support/project.ts";
import { checkVerdicts, filesOf, type Table } from "../support/tables.ts";
import { FENCED, steps } from "./support.ts";

const STUBS: Table = {
  answers_in_turn: [steps(
    `stubs.tool = [{ with = ["a b"], stdout = "1" }, { with.matches = '^\\d$', times = 2, stdout = "2" }, { stdout = "3" }]`,
    `shell = "tool 7; tool a b; tool 'a b'; tool 8; tool 9", stdout.equals = "23123"`,
  )],
  calls_side_by_side: [steps(
    `stubs.tool = [{ times = 7, stdout = "a" }, { stdout = "b" }]`,
    `shell = "for i in $(seq 30); do tool $i & done; wait", stdout = { contains = "a", count = 7 }`,
    `called = "tool", times = 30`,
  )],
  no_answer_fits: [
    steps(`stubs.tool = [{ times = 1 }]`, `shell = "tool; tool again 2>/dev/null; true"`),
    "assertion",
    "fits the call tool again",
    "given 1 of 1 time",
  ],
  passthrough_with_input: [steps(
    `stubs.sort = { passthrough = true, reads_stdin = true }`,
    `shell = "sort -r", stdin = "a\\nb\\n", stdout.equals = "b\\na\\n"`,
    `called = "sort", with = ["-r"], stdin.equals = "a\\nb\\n"`,
  )],
  passthrough_obeys_the_rules: [
    steps(
      `stubs.touch = { passthrough = true }`,
      `shell = "touch allowed; touch forbidden; ls", stdout.equals = "allowed\\n"`,
    ),
    "prohibited",
  ],
  a_slow_answer: [steps(`stubs.tool = { delay_seconds = 9 }`, `argv = ["tool"], timeout_seconds = 0.2`), "timeout"],
  a_pipe_that_is_not_read: [
    steps(`stubs.tool = {}`, `argv = ["bash", "-o", "pipefail", "-c", "seq 100000 | tool"]`),
    "assertion",
    "give it reads_stdin = true",
  ],
  input_that_is_not_read: [steps(`stubs.tool = {}`, `called = "tool", stdin = "x", times = 0`), "error", "reads_stdin"],
  a_call_that_cannot_be_recorded: [
    steps(`stubs.tool = {}`, `shell = "ulimit -f 0; tool push; true"`, `called = "tool", with = "push", times = 0`),
    "error",
    "could not record a call",
  ],
};

const CURL = "curl --silent --show-error --fail";

const SERVERS: Table = {
  requests_and_bodies: [steps(
    `env.API = "{{api.url}}"
     servers.api = [{ with = "POST", status = 201, headers.Location = "{{api.url}}/b" }, { body = "é" }]`,
    `shell = "seq 300000 | ${CURL} -i -X POST -T - $API/a?q", stdout = "Location: {{api.url}}/b"`,
    `shell = "${CURL} $API/b", stdout.equals = "é"`,
    `requested = "api", with.equals = "POST /a?q", body = "\\n300000\\n", times = 1`,
    `requested = "api", times = 2`,
  )],
  too_many_requests: [
    steps(`servers.api = {}`, `shell = "${CURL} {{api.url}}/[1-2]"`, `requested = "api", times = 1`),
    "assertion",
    "api was requested 2 times",
    "GET /2",
  ],
  no_answer_fits_a_request: [
    steps(`servers.api = { with = "GET" }`, `shell = "${CURL} -X DELETE {{api.url}}/x; true"`),
    "assertion",
    "fits the request DELETE /x",
  ],
  not_http: [
    steps(`servers.api = {}`, `shell = "${CURL} https://127.0.0.1:{{api.port}}; true"`),
    "assertion",
    "not HTTP/1",
  ],
  a_request_that_nobody_waits_for: [steps(
    `servers.api = { delay_seconds = 60 }`,
    `argv = ["bash", "-c", "printf 'GET /ping HTTP/1.0\\\\r\\\\n\\\\r\\\\n' >/dev/tcp/127.0.0.1/{{api.port}}"]`,
    `requested = "api", with = "/ping"`,
  )],
  a_request_that_is_cut_off: [
    steps(
      `servers.api = {}`,
      `argv = ["bash", "-c", "printf 'PUT /all HTTP/1.1\\\\r\\\\nContent-Length: 9\\\\r\\\\n\\\\r\\\\nab' >/dev/tcp/127.0.0.1/{{api.port}}"]`,
      `requested = "api", times = 0`,
    ),
    "assertion",
    "PUT /all",
  ],
  many_stalled_requests: [steps(
    `servers.api = [{ with = "/stall", fault = "stall" }, { body = "ok" }]`,
    `shell = "${CURL} -Z --parallel-immediate --max-time 1 {{api.url}}/stall[1-40] {{api.url}}; true", stdout = "ok"`,
  )],
};

const TERMINALS: Table = {
  text_and_screen: [steps(
    "",
    `shell = '''test -t 0 && test -t 2 && printf 'old\\r\\033[1mnew\\033[0m\\n' ''', tty = true, output.equals = "old\\rnew\\n", screen.equals = "new\\n"`,
  )],
  each_prompt_is_met_once: [
    steps(
      "",
      `shell = "echo Sure?; read a; echo done", dialog = [{ expect = "Sure?", send = "y\\n" }, { expect = "Sure?" }]`,
    ),
    "assertion",
    "did not come before the command ended",
    /screen:\n +\| Sure\?\n +\| y\n +\| done/,
  ],
  an_answer_that_is_never_read: [
    steps("", `shell = "echo Sure?; sleep 0.3", dialog = [{ expect = "Sure?", send = "y\\n" }]`),
    "assertion",
    "ended without waiting for",
  ],
  an_answer_that_is_read_in_part: [
    steps("", `shell = "echo Sure?; dd bs=1 count=1", dialog = [{ expect = "Sure?", send = "y\\n" }]`),
  ],
  two_prompts_at_once: [steps("", `shell = "echo one two", dialog = [{ expect = "one" }, { expect = "two" }]`)],
  a_prompt_that_never_comes: [
    steps("", `shell = "echo Name:; read a", dialog = [{ expect = "Sure?", send = "y" }], timeout_seconds = 1`),
    "timeout",
    '"Sure?" did not come within 1s',
    "| Name:",
  ],
  the_test_runs_out_of_time: [
    steps("timeout_seconds = 1", `shell = "echo Name:; read a", dialog = [{ expect = "Sure?" }]`),
    "timeout",
    "| Name:",
  ],
  the_terminal_answers_questions: [steps(
    "",
    `shell = '''stty raw -echo; printf 'ab\\033[6n'; head -c 6 | tail -c 4''', tty = true, output.equals = "ab1;3R"`,
  )],
  much_output: [steps("", `shell = "seq 20000", tty = true, output = { matches = '^\\d+$', count = 20000 }`)],
  in_the_background: [steps(
    "",
    `shell = "read a; echo got $a; exec sleep 30", dialog = [{ send = "x", key = "enter" }], background = "job", ready = "got"`,
    `stop = "job", screen.equals = "x\\ngot x\\n"`,
  )],
  a_leak_in_a_terminal: [steps("", `shell = "trap '' HUP; sleep 30 &", tty = true`), "leak"],
  a_prohibited_command_in_a_terminal: [steps("", `argv = ["touch", "forbidden"], tty = true`), "prohibited"],
};

const IN_TYPESCRIPT = tsTest(
  "test_typescript",
  `servers: { api: [{ with: /^get \\/a/i, body: "id=7" }] },
  stubs: { tool: [{ with: /^A/i, stdout: "first" }, { rc: 1 }] },
  env: { API: "{{api.url}}" },
  async run(ctx) {
    await assert.rejects(fetch(ctx.servers.api.url), Deno.errors.NotCapable);
    assert.equal(Deno.env.get("API"), "http://127.0.0.1:" + ctx.servers.api.port);
    assert.equal(ctx.home + ctx.tmp, Deno.env.get("HOME") + Deno.env.get("TMPDIR"));
    return { env: { PORT: String(ctx.port) }, steps: [
      { shell: "${CURL} $API/a", capture: { id: /id=(\\d)/ } },
      { write: "{{id}}", content: "{{other}}" },
      { file: "7", content: { equals: "{{other}}" } },
      { fn: () => assert.equal(ctx.captured.id, "7") },
      { shell: "tool abc; read a; echo $PORT", dialog: [{ expect: /FIRST/i, key: "enter" }], output: String(ctx.port) },
      { requested: "api", times: 1 },
    ] };
  }`,
  `import assert from "node:assert/strict";`,
);

Deno.test("stubs, servers and terminals", async (t) => {
  const table = { ...STUBS, ...SERVERS, ...TERMINALS };
  using project = new TempProject(suite(FENCED, { ...filesOf(table), ...IN_TYPESCRIPT }));
  const report = await project.report();
  await checkVerdicts(t, report, table);
  await t.step("in TypeScript", () => assertPassed(report.test("test_typescript")));
});

Deno.test("they work without the kernel guard, and repeat although their ports differ", async (t) => {
  const table: Table = {
    passthrough_obeys_the_rules: STUBS.passthrough_obeys_the_rules,
    text_and_screen: TERMINALS.text_and_screen,
    ports: [steps(`servers.api = { body = "{{port}}" }`, `shell = "${CURL} {{api.url}}; echo ' ' {{api.url}}"`)],
  };
  using project = new TempProject(suite(`safety.mode = "portable"\n${FENCED}`, filesOf(table)));
  const report = await project.report(["--repeat", "2"]);
  await checkVerdicts(t, report, table);
  assertExit(report, 1);
});
