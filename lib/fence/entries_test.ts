import assert from "node:assert/strict";
import { connectEntryFlaw, writeEntryFlaw } from "./entries.ts";
import { AllowedSockets } from "./sockets/allowed.ts";

Deno.test("entries that can be understood, and those that cannot", () => {
  for (const entry of ["build", ".", "../x", "~", "~/.cache/a b", "/var/x", "out/**/*.{o,a}", "a[0-9]", "x$"]) {
    assert.equal(writeEntryFlaw(entry), undefined, entry);
  }
  for (const entry of ["", " a", "$HOME/x", "${X}", "{{home}}", "~root/x", "!a", "a[", "{a,b", "*/../x", "file:///x"]) {
    assert.ok(writeEntryFlaw(entry), entry);
  }

  const sockets = ["/run/a.sock", "./a.sock", "run/a.sock", "~/a.sock", "@a"];
  for (const entry of ["*", "*:*", "*:443", "Localhost:1", "localhost:*", "10.0.0.7:22", "[::1]:22", ...sockets]) {
    assert.equal(connectEntryFlaw(entry), undefined, entry);
  }
  const malformed = ["", "@", "443", ":443", "localhost", "*:0", "*:65536", "*:https", "::1:22", "[x]:1", "1.2.3:4"];
  for (const entry of [...malformed, "example.com:443", "*.com:1", "https://a/", "10.0.0.0/8", "10.*:1", "a.sock"]) {
    assert.ok(connectEntryFlaw(entry), entry);
  }
});

Deno.test("what an entry of connect allows", () => {
  const rows = [
    ["localhost:5432", "127.0.0.1", 5432, true],
    ["localhost:5432", "::1", 5432, true],
    ["localhost:5432", "127.0.0.1", 5433, false],
    ["localhost:*", "192.0.2.1", 80, false],
    ["localhost:*", "127.0.0.53", 53, false],
    ["localhost:53", "127.0.0.53", 53, true],
    ["*:443", "192.0.2.1", 443, true],
    ["*:443", "192.0.2.1", 53, true],
    ["*:443", "192.0.2.1", 80, false],
    ["192.0.2.1:*", "192.0.2.1", 22, true],
    ["192.0.2.1:22", "192.0.2.2", 22, false],
    ["192.0.2.1:22", "192.0.2.53", 53, false],
    ["[2001:DB8:0::1]:22", "2001:db8::1", 22, true],
    ["[::ffff:192.0.2.1]:22", "192.0.2.1", 22, true],
  ];
  for (const [entry, host, port, expected] of rows) {
    const allowed = new AllowedSockets({ connect: [entry], root: "/", home: "/" });
    assert.equal(
      allowed.allowsIp({ kind: "ip", host, port }, /^127|^::1/.test(host)),
      expected,
      `${entry} ${host} ${port}`,
    );
  }
});
