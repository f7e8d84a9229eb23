// Makes the single binary. Arguments, such as --target or --output, go to `deno compile`.
import { join } from "node:path";
import { entriesOf } from "../lib/base/files.ts";
import { BUNDLE_FLAGS } from "../lib/base/locate.ts";
import { bundle } from "./bundle.ts";
import { deno, ROOT } from "./deno.ts";

const build = join(ROOT, "build");
const program = join(build, "bundle");
// The source is checked in place of the bundle, whose libraries name type files that are not in it.
await deno("check", "--quiet", "cli.ts");
await bundle(program);
await deno(
  "compile",
  ...["--no-check", ...BUNDLE_FLAGS],
  ...["--import-map", join(program, "import_map.json")],
  // Most of its files are loaded by names that Deno cannot foresee.
  ...entriesOf(program).flatMap(({ name }) =>
    name.endsWith(".js") || name.endsWith(".schema.json") ? ["--include", join(program, name)] : []
  ),
  ...Deno.args.some((arg) => /^(?:-o|--output)\b/.test(arg)) ? [] : ["--output", join(build, "badguys")],
  ...Deno.args,
  join(program, "cli.js"),
);
