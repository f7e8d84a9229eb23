import { join } from "node:path";
import { type Contender, numbered, writeFiles } from "./measure.ts";

const FLOOR = `for (let i = 0; i < 1000; i++) {
  if ((await new Deno.Command("/bin/false").output()).code !== 1) throw new Error("it succeeded");
}
`;

const CRAM_FILE = `Sorting, and a missing file:

  $ printf 'b\\na\\n' > present
  $ sort present
  a
  b
  $ cat absent
  *absent: No such file or directory (glob)
  [1]
`;

/** The commands of that file, as a shell script. */
export const CRAM_COMMANDS: string = CRAM_FILE.match(/(?<=^ {2}\$ ).*/gm)!.join("\n");

/** Writes the work for badguys and for bare Deno, each piece in a folder of its own. */
export class Workloads {
  #serial = 0;

  constructor(private readonly root: string, readonly badguys: readonly string[]) {}

  newFolder(): string {
    return join(this.root, String(++this.#serial));
  }

  #suite(tests: [string, string][], args: readonly string[], mode = "kernel", more = ""): Contender {
    const config = `suite.workdir = "scratch"\nsafety.mode = "${mode}"\n${more}[fence]\n`;
    const files = tests.map(([name, text]): [string, string] => [`badguys/tests/${name}`, text]);
    // A repo, so that the check on HEAD has its work to do.
    const repo: [string, string][] = [[".git/HEAD", "ref: refs/heads/main\n"], [
      ".git/refs/heads/main",
      `${"0".repeat(40)}\n`,
    ]];
    const cwd = writeFiles(this.newFolder(), [["badguys/config.toml", config], ...repo, ...files]);
    return { argv: [...this.badguys, ...args], cwd, proof: new RegExp(`^${tests.length} passed, 0 failed`, "m") };
  }

  /** Tests that run /bin/false and expect it to fail, with every guard and log on. */
  failing(language: "toml" | "ts", amount: number, ...args: string[]): Contender {
    const text = (id: string): string =>
      language === "toml"
        ? `[[steps]]\nargv = ["/bin/false"]\nexpect_rc = 1\n`
        : `export const TEST = { name: "test_${id}", run: () => ({ steps: [{ argv: ["/bin/false"], expectRc: 1 }] }) };\n`;
    return this.#suite(numbered(amount, (id) => [`test_${id}.${language}`, text(id)]), args);
  }

  /** Small cram files, for badguys and for cram itself. */
  cramFiles(amount: number, python: string): [ours: Contender, cram: Contender] {
    const files = numbered(amount, (id) => [`t${id}.t`, CRAM_FILE]);
    const ours = this.#suite(files, [], "kernel", `suite.transcripts = ["badguys/tests/*.t"]\n`);
    const proof = new RegExp(`Ran ${amount} tests, 0 skipped, 0 failed`);
    return [ours, { argv: [python, "-m", "cram", "badguys/tests"], cwd: ours.cwd, proof }];
  }

  /** One test of one shell step. `more` is further TOML for that step. */
  shellStep(script: string, mode: "kernel" | "portable" = "kernel", more = ""): Contender {
    return this.#suite(
      [["test_step.toml", `[[steps]]\nargv = ["sh", "-c", ${JSON.stringify(script)}]\n${more}\n`]],
      [],
      mode,
    );
  }

  /** A sweep of a shell script, and the script alone. */
  sweep(script: string, ...flags: string[]): { swept: Contender; alone: Contender } {
    const cwd = writeFiles(this.newFolder(), [["fixture/f", "b\na\n"]]);
    const command = ["sh", "-c", script];
    return {
      swept: {
        argv: [...this.badguys, "sweep", "--fixture", "fixture", ...flags, "--", ...command],
        cwd,
        proof: / 0 findings/,
      },
      alone: { argv: command, cwd: writeFiles(this.newFolder(), [["f", "b\na\n"]]) },
    };
  }

  /** A bare Deno loop of 1000 spawns. */
  floor(): Contender {
    return this.#script(FLOOR);
  }

  /** `deno run` of an empty file. */
  empty(): Contender {
    return this.#script("");
  }

  #script(text: string): Contender {
    const cwd = writeFiles(this.newFolder(), [["main.ts", text]]);
    return { argv: [Deno.execPath(), "run", "--allow-run", "main.ts"], cwd };
  }
}
