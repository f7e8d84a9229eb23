// Runs its arguments below a seccomp listener that holds no call, as some container runtimes do.
import { installFilter } from "../../lib/process/linux/seccomp.ts";

if (typeof installFilter([]) === "string") Deno.exit(99);
Deno.exit((await new Deno.Command(Deno.args[0], { args: Deno.args.slice(1) }).spawn().status).code);
