import { TestFailure } from "../../base/problem.ts";
import { scratchIn } from "../../model/job.ts";
import { fillMarks, markKnown, shellArgv } from "../../model/late_values.ts";
import type { ParsedStep } from "../../model/plan.ts";
import type { Descriptor } from "../../process/io/descriptor.ts";
import { reservePort } from "../../process/io/loopback.ts";

/** The placeholders that get their values while a test runs: its folders, its ports, and what its steps capture. */
export class LateValues {
  readonly captured: Record<string, string> = Object.create(null);
  readonly #fixed: Map<string, string>;
  #portLock?: Descriptor;

  constructor(folder: string) {
    this.#fixed = new Map([["scratch", scratchIn(folder)], ["home", `${folder}/home`], ["tmp", `${folder}/tmp`]]);
  }

  addServer(name: string, port: number): void {
    this.#fixed.set(`${name}.url`, `http://127.0.0.1:${port}`);
    this.#fixed.set(`${name}.port`, String(port));
  }

  has(name: string): boolean {
    return name in this.captured || this.#fixed.has(name) || name === "port";
  }

  get(name: string): string {
    if (name in this.captured) return this.captured[name];
    if (name === "port" && !this.#portLock) {
      const { port, lock } = reservePort();
      this.#portLock = lock;
      this.#fixed.set(name, String(port));
    }

    const value = this.#fixed.get(name);
    if (value !== undefined) return value;
    const fix = "capture it in an earlier step";
    throw new TestFailure({ kind: "error", summary: `{{${name}}} has no value yet`, fix });
  }

  /** Data with a value in place of each mark. */
  fill<T>(data: T): T {
    return fillMarks(data, (name) => this.get(name));
  }

  /** A step as it is to run now. Those that follow a fault wait for their own turn. */
  fillStep({ afterFault, source, ...written }: ParsedStep): ParsedStep {
    const step = { ...this.fill(written), afterFault, source } as ParsedStep;
    return step.kind === "command" && step.shell !== undefined ? { ...step, argv: shellArgv(step.shell) } : step;
  }

  /** A shell script with a value in place of each `{{name}}` that has one. */
  inScript(script: string): string {
    return this.fill(markKnown({ shell: script }, (name) => this.has(name))).shell;
  }

  /** Text with names in place of the ports, which differ from run to run. */
  mask(text: string): string {
    let masked = text;
    for (const [name, port] of this.#fixed) {
      if (name.endsWith("port")) masked = masked.replace(new RegExp(`(?<!\\w)${port}(?!\\w)`, "g"), `<${name}>`);
    }
    return masked;
  }

  /** Lets other tests have its port. */
  release(): void {
    this.#portLock?.close();
  }
}
