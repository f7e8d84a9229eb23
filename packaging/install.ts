// Installs a `badguys` command. Unlike that of `deno install`, it also works where Deno came through npx.
import { dirname, join, resolve } from "node:path";
import { parseArgs } from "node:util";
import { messageOf } from "../lib/base/errors.ts";
import { entryAt, isFile, removeTree } from "../lib/base/files.ts";
import { BUNDLE_FLAGS } from "../lib/base/locate.ts";
import { shellLine, shellWord } from "../lib/base/text.ts";
import { bundle } from "./bundle.ts";
import { fail, workFolder } from "./deno.ts";
import { LAUNCHER_PRELUDE } from "./launcher.ts";

const SIGNATURE = "# Written by the installer of badguys.";

async function install(args: string[]): Promise<void> {
  const { root: typed } = parseArgs({ args, options: { root: { type: "string" } } }).values;
  const home = join(Deno.env.get("HOME") ?? "", ".deno");
  const root = resolve(Deno.env.get("INIT_CWD") ?? ".", typed ?? Deno.env.get("DENO_INSTALL_ROOT") ?? home);
  const [bin, program] = [join(root, "bin"), join(root, "lib", "badguys")];
  const launcher = join(bin, "badguys");
  const isOurs = entryAt(launcher)?.isFile && Deno.readTextFileSync(launcher).includes(SIGNATURE);
  if (entryAt(launcher) && !isOurs) fail(`${launcher} is another program\nfix: move it away, or choose another --root`);
  const isBundle = ["cli.js", "sentinel.js", "import_map.json"].every((name) => isFile(join(program, name)));
  if (entryAt(program) && !isBundle) fail(`${program} is in the way\nfix: move it away, or choose another --root`);

  // Built beside its place, so that a failed upgrade leaves the old one working.
  Deno.mkdirSync(dirname(program), { recursive: true });
  const draft = join(workFolder(".badguys-", dirname(program)), "bundle");
  await bundle(draft);
  removeTree(program);
  Deno.renameSync(draft, program);
  const flags = ["run", "--quiet", ...BUNDLE_FLAGS, join(program, "cli.js")];
  const script = `#!/bin/sh
${SIGNATURE}
${LAUNCHER_PRELUDE}
_deno=${shellWord(Deno.execPath())}
[ -x "$_deno" ] || _deno=$(command -v deno) || {
  echo "FAIL: the Deno that installed badguys is gone, and there is none on PATH" >&2
  echo "fix: install Deno 2.9, or run the install task again in the clone" >&2
  exit 1
}
exec "$_deno" ${shellLine(flags)} "$@"
`;
  Deno.mkdirSync(bin, { recursive: true });
  Deno.writeTextFileSync(launcher, script, { mode: 0o755 });
  console.log(`Installed ${launcher}`);
  if (!Deno.env.get("PATH")?.split(":").includes(bin)) {
    console.log(`Add it to PATH: export PATH=${shellWord(bin)}:$PATH`);
  }
}

await install(Deno.args).catch((error) => fail(`${messageOf(error)}\nfix: deno task install [--root WRITABLE_FOLDER]`));
