import assert from "node:assert/strict";
import { isRunning } from "../../lib/process/ancestry.ts";
import { assertFailed, eventually } from "../support/assertions.ts";
import { CLI, ROOT, start, type Started, suite, TempProject, tsTest } from "../support/project.ts";
import { checkVerdicts, filesOf, sh, type Table } from "../support/tables.ts";
import { FENCED, has, hidden, NEEDS_GUARD, PYTHON, reportBy, shell, stateOf, testAsEachUser } from "./support.ts";

const NEEDS_PYTHON = NEEDS_GUARD.ignore || !PYTHON;

/** It imports the C half of `socket` alone, which halves the time that Python takes to start. */
function python(code: string): string {
  return `[[steps]]\nargv = ${JSON.stringify([PYTHON, "-Sc", `from _socket import *\n${code}`])}\n`;
}

function swallowed(code: string): string {
  return python(`try: ${code}\nexcept OSError: pass`);
}

/** Servers, and a bystander in a group of its own. They run until `using` ends. */
async function startDecoys(project: TempProject, prefix: string[] = []) {
  const abstract = `fence-${crypto.randomUUID()}`;
  const script = Deno.readTextFileSync(`${ROOT}/tests/fence/listeners.py`);
  const started: Started[] = [
    start([...prefix, "sleep", "200"], project.root, { detached: true }),
    start([...prefix, PYTHON, "-Sc", script, abstract], project.root),
  ];
  await eventually("the decoys listen", () => project.has("ports"));

  return {
    abstract,
    started,
    ports: JSON.parse(project.read("ports")),
    bystander: started[0].pid,
    async [Symbol.asyncDispose]() {
      for (const { pid } of started) if (isRunning(pid)) Deno.kill(pid, "SIGKILL");
      await Promise.all(started.map(({ finished }) => finished));
    },
  };
}

function peerAccidents({ ports, abstract, bystander }, root: string): Table {
  const connect = (family: string, address: string) => `socket(${family}).connect(${address})`;
  const send = (family: string, address: string) => `socket(${family}, SOCK_DGRAM).sendto(b"x", ${address})`;
  const refused = (code: string, error: string) => [python(`try: ${code}; exit(1)\nexcept ${error}: pass`)];
  const own = (family: string, address: string, between = "") =>
    `s = socket(${family}); s.bind(${address}); s.listen(); ${between || `a = s.getsockname()`}; ${
      connect(family, "a")
    }`;

  return {
    tcp: [swallowed(connect("", `("127.0.0.1", ${ports.tcp})`)), "breach", `connect = ["localhost:${ports.tcp}"]`],
    tcp_unspecified: [swallowed(connect("", `("0.0.0.0", ${ports.tcp})`)), "breach"],
    tcp_fast_open: [swallowed(`socket().sendto(b"x", MSG_FASTOPEN, ("127.0.0.1", ${ports.tcp}))`), "breach"],
    udp: [swallowed(send("AF_INET", `("127.0.0.1", ${ports.udp})`)), "breach", `send to 127.0.0.1:${ports.udp} (UDP)`],
    ...ports.tcp6 && {
      tcp6: [swallowed(connect("AF_INET6", `("::1", ${ports.tcp6})`)), "breach", `[::1]:${ports.tcp6} (TCP)`],
      udp6: [swallowed(send("AF_INET6", `("::1", ${ports.udp6})`)), "breach"],
      mapped: [swallowed(connect("AF_INET6", `("::ffff:127.0.0.1", ${ports.tcp})`)), "breach"],
    },
    unix: [swallowed(connect("AF_UNIX", `"${root}/stream.sock"`)), "breach", `connect = ["./stream.sock"]`],
    unix_by_symlink: [
      sh(`ln -s ${root}/stream.sock a`) + swallowed(connect("AF_UNIX", `"a"`)),
      "breach",
      "stream.sock",
    ],
    unix_in_writable_folder: [
      `fence.write = ["."]\n${swallowed(connect("AF_UNIX", `"${root}/stream.sock"`))}`,
      "breach",
    ],
    unix_datagram: [swallowed(send("AF_UNIX", `"${root}/datagram.sock"`)), "breach"],
    abstract: [swallowed(connect("AF_UNIX", `"\\0${abstract}"`)), "breach", `connect = ["@${abstract}"]`],
    bind_outside: [swallowed(`socket(AF_UNIX).bind("${root}/new.sock")`), "breach", "create"],
    offline_is_not_local: [`fence.offline = true\n${swallowed(connect("", `("127.0.0.1", ${ports.tcp})`))}`, "breach"],

    closed_port: refused(connect("", `("127.0.0.1", ${ports.closed})`), "ConnectionRefusedError"),
    stale_socket: refused(connect("AF_UNIX", `"${root}/stale.sock"`), "ConnectionRefusedError"),
    missing_socket: refused(connect("AF_UNIX", `"${root}/none.sock"`), "FileNotFoundError"),
    missing_abstract: refused(connect("AF_UNIX", `"\\0${abstract}-none"`), "ConnectionRefusedError"),
    own_servers: [python([
      own("", `("127.0.0.1", 0)`),
      own("AF_UNIX", `"a.sock"`),
      own("AF_UNIX", `"b.sock"`, `import os; a = "c.sock"; os.rename("b.sock", a)`),
      own("AF_UNIX", `"\\0${abstract}-own"`),
      `s = socket(AF_INET, SOCK_DGRAM); s.bind(("127.0.0.1", 0)); c = socket(AF_INET, SOCK_DGRAM)`,
      `c.sendto(b"x", s.getsockname()); s.sendto(b"y", s.recvfrom(1)[1]); assert c.recv(1) == b"y"`,
    ].join("\n"))],
    allowed: [
      `fence.connect = ["localhost:${ports.allowed}", "./allowed.sock"]\n` +
      python(`${connect("", `("127.0.0.1", ${ports.allowed})`)}; ${connect("AF_UNIX", `"${root}/allowed.sock"`)}`),
    ],

    bystander: [hidden(`kill ${bystander}`), "breach", `send SIGTERM to pid ${bystander}: `, "sleep 200"],
    foreign_group: [hidden(`kill -s KILL -- -${bystander}`), "breach", `process group ${bystander}`],
    badguys_itself: [hidden("kill $PPID"), "breach", "badguys itself"],
    children_ending_meanwhile: [sh(
      "for i in $(seq 20); do sleep 9 & a=$!; sleep 9 & b=$!; sleep 9 & /bin/true; kill -9 $a $b $! || exit; wait; done",
    )],
    signal_zero: [sh(`kill -0 ${bystander}`)],
    own_processes: [
      sh(`sleep 9 & kill $!; wait; timeout 0.05 sleep 9; trap "" USR1; kill -USR1 0; ! kill $! 2>/dev/null`),
    ],
  };
}

testAsEachUser("no test reaches a socket or a process that is not its own", async (t, handOver) => {
  using project = new TempProject();
  const { prefix, cli } = await handOver(project);
  await using decoys = await startDecoys(project, prefix);
  const table = peerAccidents(decoys, project.root);
  const attempt = `try { Deno.kill(${decoys.bystander}); } catch {}`;
  const code = tsTest("test_code", `run() { ${attempt} return [{ argv: ["true"], name: "blameless" }]; }`);
  project.write(suite(FENCED, { ...filesOf(table), ...code }));

  const report = await reportBy(project, cli);
  await checkVerdicts(t, report, table);
  assertFailed(report.test("test_code"), "breach", "by the test itself");
  assert.doesNotMatch(report.test("test_code").problems[0].message, /blameless/);
  await eventually("the allowed contacts are noted", () => project.read("contacts").includes("allowed_unix"));
  assert.deepEqual(project.read("contacts").trim().split("\n").sort(), ["allowed", "allowed_unix"]);
  assert.ok(isRunning(decoys.bystander));
}, NEEDS_PYTHON);

Deno.test("a push through a git daemon that already ran is refused", { ignore: NEEDS_PYTHON }, async () => {
  using project = new TempProject();
  await shell(project, "git init -q --bare ../remote.git");
  const port = (await shell(
    project,
    `${PYTHON} -Sc "import _socket as s; a = s.socket(); a.bind(('127.0.0.1', 0)); print(a.getsockname()[1])"`,
  )).trim();
  const url = `git://127.0.0.1:${port}/remote.git`;
  const push = `git init -q; git commit -q --allow-empty -m junk; git push ${url} HEAD:refs/heads/junk`;
  project.write(suite(FENCED, { "test_push.toml": hidden(push) }));

  const flags = ["--listen=127.0.0.1", `--port=${port}`, "--base-path=.", "--export-all", "--enable=receive-pack"];
  const daemon = start(["timeout", "200", "git", "daemon", "--reuseaddr", ...flags], project.path(".."), {
    detached: true,
  });
  try {
    await eventually("it listens", async () => (await start(["git", "ls-remote", url], "/").finished).code === 0);
    assertFailed((await project.report()).test("test_push"), "breach", `127.0.0.1:${port}`, "git push");
    assert.equal(await shell(project, `git ls-remote ${url}`), "");
  } finally {
    Deno.kill(-daemon.pid, "SIGKILL");
    await daemon.finished;
  }
});

const SOURCE = `${ROOT}/tests/fence/calls.c`;
const CANNOT_COMPILE = NEEDS_PYTHON || !has("cc") || Deno.build.arch !== "x86_64";

Deno.test("every raw call of a static program is held", { ignore: CANNOT_COMPILE }, async (t) => {
  using project = new TempProject({ "decoy/file": "keep" });
  await using decoys = await startDecoys(project);
  const [everywhere, onlyOn32] = Deno.readTextFileSync(SOURCE).split("#ifdef __i386__");
  const table: Table = {};

  for (const [bits, source] of [[64, everywhere], [32, everywhere + onlyOn32]]) {
    const program = project.path(`calls${bits}`);
    const built = await start(
      ["sh", "-c", `cc -w -static -m${bits} -o ${program} ${SOURCE} && ${program} creat mine`],
      project.root,
    ).finished;
    await t.step({ name: `${bits}-bit programs run here`, ignore: built.code !== 0, fn() {} });

    for (const [, name] of built.code === 0 ? source.matchAll(/^ +CALL\((\w+)/gm) : []) {
      const isSocket = /^(?:connect|send|socketcall)/.test(name);
      const victim = isSocket
        ? decoys.ports.udp
        : /kill|sig/.test(name)
        ? decoys.bystander
        : project.path("decoy/file");
      table[`${name}_${bits}`] = [`[[steps]]\nargv = ["${program}", "${name}", "${victim}"]`, "breach", String(victim)];
    }
  }
  project.write(suite(FENCED, filesOf(table)));
  const before = await stateOf(project, "decoy");

  await checkVerdicts(t, await project.report(), table);
  assert.equal(await stateOf(project, "decoy"), before);
  assert.equal(project.read("contacts"), "");
  assert.ok(isRunning(decoys.bystander));
});

/** A network with no way out, and processes that can see no others. */
const UNSHARE = ["unshare", "--map-root-user", "--net", "--pid", "--fork", "--kill-child", "--mount-proc"];
const CANNOT_UNSHARE = NEEDS_PYTHON || !has("unshare", "ip") ||
  (await start([...UNSHARE, "ip", "link", "set", "lo", "up"], "/").finished).code !== 0;

Deno.test(
  "in namespaces of its own: other machines, lookups, and a signal to everyone",
  { ignore: CANNOT_UNSHARE },
  async (t) => {
    const fails = (code: string, error: string) =>
      python(`try: ${code}; exit(1)\nexcept OSError as e: assert ${error}, e`);
    const remote = (port: number) => `socket().connect(("192.0.2.1", ${port}))`;
    const lookup = `getaddrinfo("deploy.example", 443)`;
    const table: Table = {
      remote: [swallowed(remote(22)), "breach", "connect to 192.0.2.1:22 (TCP)", `connect = ["*:22"]`],
      remote6: [swallowed(`socket(AF_INET6).connect(("2001:db8::1", 22))`), "breach", "[2001:db8::1]:22"],
      lookup: [swallowed(lookup), "breach", "look up deploy.example at 192.0.2.53:53"],
      own_name: [python(`from socket import *; getfqdn(); getfqdn("127.0.0.9")`)],
      offline: [`fence.offline = true\n${fails(remote(22), "e.errno == 101")}${fails(lookup, "True")}`],
      allowed: [`fence.connect = ["*:443"]\n${fails(remote(443), "e.errno == 101")}${fails(lookup, "True")}`],
      other_port: [`fence.connect = ["*:443"]\n${swallowed(remote(80))}`, "breach"],
      own_interface: [
        python(
          `from socket import *; s = create_server(("", 0)); create_connection(("198.51.100.7", s.getsockname()[1]))`,
        ),
      ],
      everyone: [hidden(`[ "$(cat /proc/1/comm)" = walled-in ] && kill -s KILL -- -1`), "breach", "every process"],
    };
    using project = new TempProject({
      ...suite(FENCED, filesOf(table)),
      "resolv.conf": "nameserver 192.0.2.53\n",
      "hosts": "127.0.0.1 localhost\n",
      "walled-in": `#!/bin/sh -e
      ip link set lo up; ip address add 198.51.100.7/32 dev lo
      mount --bind resolv.conf /etc/resolv.conf; mount --bind hosts /etc/hosts
      # These would look names up from outside the namespace.
      for folder in /run/nscd /run/systemd/resolve /var/lib/sss; do
        [ ! -d $folder ] || { mount -t tmpfs none $folder; cp resolv.conf $folder/stub-resolv.conf; }
      done
      sleep 200 >/dev/null 2>&1 &
      "$@" || true
      grep -q 'S (sleeping)' /proc/$!/status && touch survived`,
    });

    await checkVerdicts(t, await reportBy(project, [...UNSHARE, "./walled-in", ...CLI]), table);
    assert.ok(project.has("survived"));
  },
);
