import { basename, extname, resolve } from "node:path";
import { isFile } from "../../base/files.ts";
import type { ExecCall } from "../../process/linux/exec_call.ts";
import { pathSeenBy } from "../../process/linux/held_call.ts";
import { nameOf } from "../areas.ts";

const SHELL = /^(?:ba|da|z|k|fi)?sh$/;
const INTERPRETER = /^(?:python|perl|ruby|node|deno|bun|php|lua|tclsh|java)[\d.]*$/;

/** With one of these options an interpreter's program is on its command line, and the files there are data. */
const INLINE_PROGRAM = /^(?:-[a-z]*[ceE]|-m|-p|--eval|--print)$/;

const LIBRARY = /(?:^|\/)node_modules\/|\.(?:so(?:\.[\d.]+)?|pyc|class)$/;

/**
 * The watched files that are the command's own code. They get no read faults: what a shell does when it cannot read
 * its script says nothing about the script.
 */
export class OwnCode {
  readonly #scripts = new Set<string>();
  /** Files with a script's extension are taken for its modules, unless they are among its arguments. */
  readonly #extensions = new Set([".sh", ".bash"]);
  readonly #arguments = new Set<string>();

  constructor(private readonly folder: string) {}

  /** Learns from a program that is being started. */
  noteExec(exec: ExecCall): void {
    this.#addScript(nameOf(resolve(exec.path), this.folder));

    const words = exec.argv().slice(1);
    const here = pathSeenBy(exec.pid, "");
    const names = words.map((word) => nameOf(resolve(here, word), this.folder));
    for (const name of names) if (name !== undefined) this.#arguments.add(name);

    const program = basename(exec.path);
    if (!SHELL.test(program) && !INTERPRETER.test(program)) return;

    const inline = SHELL.test(program) ? /^-[a-z]*c[a-z]*$/ : INLINE_PROGRAM;
    const first = words.findIndex((word) => inline.test(word) || isFile(resolve(here, word)));
    if (first >= 0 && !inline.test(words[first])) this.#addScript(names[first]);
  }

  #addScript(name: string | undefined): void {
    if (name === undefined) return;
    this.#scripts.add(name);
    if (extname(name) !== "") this.#extensions.add(extname(name));
  }

  includes(name: string): boolean {
    const isModule = this.#extensions.has(extname(name)) && !this.#arguments.has(name);
    return isModule || this.#scripts.has(name) || LIBRARY.test(name);
  }
}
