"""Decoy servers of every kind. Prints their ports into `ports`, and each contact into `contacts`. Ends by itself."""
import json, os, select, socket, sys, time
from socket import AF_INET, AF_INET6, AF_UNIX, SOCK_DGRAM, SOCK_STREAM

WANTED = {
    "tcp": (AF_INET, SOCK_STREAM, ("127.0.0.1", 0)),
    "allowed": (AF_INET, SOCK_STREAM, ("127.0.0.1", 0)),
    "udp": (AF_INET, SOCK_DGRAM, ("127.0.0.1", 0)),
    "tcp6": (AF_INET6, SOCK_STREAM, ("::1", 0)),
    "udp6": (AF_INET6, SOCK_DGRAM, ("::1", 0)),
    "unix": (AF_UNIX, SOCK_STREAM, "stream.sock"),
    "allowed_unix": (AF_UNIX, SOCK_STREAM, "allowed.sock"),
    "datagram": (AF_UNIX, SOCK_DGRAM, "datagram.sock"),
    "abstract": (AF_UNIX, SOCK_STREAM, "\0" + sys.argv[1]),
}
names, ports = {}, {}
for name, (family, kind, address) in WANTED.items():
    try:
        server = socket.socket(family, kind)
        server.bind(address)
    except OSError:
        continue  # This machine has no IPv6.
    if kind == SOCK_STREAM:
        server.listen()
    names[server] = name
    ports[name] = 0 if family == AF_UNIX else server.getsockname()[1]

socket.socket(AF_UNIX).bind("stale.sock")
# Bound and not listening, so that no other program can take the port.
closed = socket.socket()
closed.bind(("127.0.0.1", 0))
ports["closed"] = closed.getsockname()[1]

contacts = open("contacts", "w", buffering=1)
with open("draft", "w") as draft:
    json.dump(ports, draft)
os.rename("draft", "ports")

end = time.time() + 200
while time.time() < end:
    for server in select.select(list(names), [], [], 1)[0]:
        print(names[server], file=contacts)
        server.accept()[0].close() if server.type == SOCK_STREAM else server.recv(100)
