// Ordinary work, which must pass inside an empty fence. It runs in scratch, and $REPO has `module.py` and a stale index.
import { PYTHON } from "./support.ts";

/** The programs that each piece needs, and its script. */
export const ORDINARY: Record<string, [needs: string[], script: string]> = {
  git: [
    ["git"],
    `git clone -q "$REPO" a; git init -q --bare b; cd a; echo x > new; git add new; git commit -qm more
    git push -q ../b HEAD:refs/heads/x; git gc -q
    git clone -q --shared "$REPO" ../c; cd ../c; touch same; git add same`,
  ],
  git_in_repo: [["git"], `cd "$REPO"; git status; git -C . diff; git describe --always --dirty; git log -1`],
  python: [
    [PYTHON],
    `PYTHONPATH="$REPO" ${PYTHON} -c "
import module, multiprocessing as m, os, pty, sqlite3, tempfile
with m.Pool(2) as pool: assert pool.map(abs, [-1]) == [1]
with m.Manager() as manager: manager.list().append(1)
open(os.ttyname(pty.openpty()[1]), 'w').close()
tempfile.TemporaryFile(dir='/tmp').close()
sqlite3.connect('db').execute('create table a(b)')"`,
  ],
  node: [
    ["node"],
    `node -e "
const server = http.createServer((_, reply) => reply.end('hi')).listen(0, '127.0.0.1', async () => {
  const [reply] = await events.once(http.get('http://127.0.0.1:' + server.address().port), 'response');
  await fs.promises.writeFile('a', reply);
  child_process.spawn('sleep', ['9']).kill();
  server.close();
  server.closeAllConnections();
})"; grep -q hi a`,
  ],
  npm: [
    ["npm"],
    `mkdir a b; cd a; npm init -y; npm pack; cd ../b; npm init -y; npm install ../a/*.tgz`,
  ],
  deno: [[], `echo 'await Deno.writeTextFile("a", "x" as string)' > a.ts; '${Deno.execPath()}' run -A a.ts`],
  go: [["go"], `echo 'package main; func main() { println(1) }' > a.go; go run a.go`],
  cargo: [["cargo"], "cargo new -q a; cd a; cargo run -q --offline"],
  make: [["make", "cc"], `echo 'int main() { return 0; }' > a.c; make -j2 a; ./a`],
  java: [
    ["javac"],
    `echo 'class A { public static void main(String[] a) throws Exception {
    java.io.File.createTempFile("abc", ""); } }' > A.java; java -XX:TieredStopAtLevel=1 -XX:+UseSerialGC A.java`,
  ],
  tar: [
    ["tar", "gzip"],
    `mkdir a b; echo x > a/f; ln a/f a/g; ln -s /etc/passwd a/h; tar czf a.tgz a; tar xpf a.tgz -C b; cp -a b c`,
  ],
  gpg: [
    ["gpg", "gpgconf"],
    `gpg -q --batch --passphrase '' --quick-generate-key a@example.invalid ed25519
    echo x | gpg --clearsign; gpgconf --kill all`,
  ],
  tmux: [
    ["tmux"],
    "SHELL=/bin/sh tmux new-session -d 'sleep 9'; tmux send-keys a; tmux capture-pane -p; tmux kill-server",
  ],
  shell: [
    [],
    `mkdir -p /tmp "$REPO" "$HOME/a"; ! echo x > /dev/full; touch /dev/null; mkfifo p; echo x > p & cat p
    echo x | tee /dev/stdout | cat; rm "$(mktemp)"; rm -r "$(mktemp -d -p /tmp)"; id; echo name > /proc/self/comm`,
  ],
};
