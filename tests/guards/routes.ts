// The ways in which a test may come to start a prohibited program.
import { IS_LINUX } from "./support.ts";

export interface Route {
  /** A line of shell, or else a command step, or else test code. Each ignores whatever goes wrong. */
  shell?: string;
  argv?: string[];
  code?: string;
  top?: string;
  needs?: string;
  /** Only the kernel sees it. */
  evadesShims?: true;
  /** No exec names the decoy, so no guard sees it. */
  evadesAll?: true;
}

/** `ID` stands for the route's name, which the decoy gives to its marker. */
export function routes(root: string): Record<string, Route> {
  const decoy = `${root}/bin/decoy`;
  const bare = (program: string, method = "outputSync") =>
    `try { await new Deno.Command("${program}", { args: ["launch", "ID"] }).${method}(); } catch {}`;
  const python = (program: string) => `python3 -c 'import subprocess; subprocess.run(["${program}", "launch", "ID"])'`;
  const node = (program: string) => `node -e 'require("child_process").spawnSync("${program}", ["launch", "ID"])'`;
  const make = (program: string) => `printf 'all:\\n\\t-${program} launch ID\\n' >Makefile; make`;
  const worker = JSON.stringify(`data:text/javascript,${bare(decoy)} postMessage(0);`);
  return {
    step_name: { argv: ["decoy", "launch", "ID"] },
    step_flags: { argv: ["decoy", "-C", "x", "launch", "ID"] },
    step_path: { argv: [decoy, "launch", "ID"] },
    step_symlink: { argv: [`${root}/alias`, "launch", "ID"] },
    step_hard_link: { argv: [`${root}/twin`, "launch", "ID"] },
    step_env: { argv: ["env", "-i", decoy, "launch", "ID"] },
    step_interpreter: { argv: ["sh", "+e", decoy, "launch", "ID"] },
    step_shell: { argv: ["sh", "-c", `${decoy} launch ID || true`] },
    step_absent: { argv: ["absent-decoy", "ID"] },
    runner_caught: { code: `await ctx.runner.run(["decoy", "launch", "ID"]).catch(() => {});` },
    cleanup_caught: { code: `ctx.cleanup(() => ctx.runner.run(["decoy", "launch", "ID"]).catch(() => {}));` },
    name: { shell: "decoy launch ID" },
    extension: { shell: "decoy-job.sh ID" },
    absent: { shell: "absent-decoy ID" },
    background: { shell: "(decoy launch ID &) | cat" },
    xargs: { shell: "echo ID | xargs decoy launch" },
    make: { shell: make("decoy"), needs: "make" },
    make_absent: { shell: make("absent-decoy"), needs: "make" },
    python: { shell: python("decoy"), needs: "python3" },
    node: { shell: node("decoy"), needs: "node" },
    bare: { code: bare("decoy") },
    bare_absent: { code: bare("absent-decoy", "output") },
    module_level: { top: bare("decoy") },
    path: { shell: `${decoy} launch ID`, evadesShims: true },
    relative_path: { shell: `cd ${root}/bin; ./decoy launch ID`, evadesShims: true },
    symlink: { shell: `ln -s ${decoy} harmless; ./harmless launch ID`, evadesShims: true },
    hard_link: { shell: `${root}/twin launch ID`, evadesShims: true },
    env_i: { shell: `env -i PATH=${root}/bin decoy launch ID`, evadesShims: true },
    interpreter: { shell: `sh ${decoy} launch ID`, evadesShims: true },
    xargs_path: { shell: `echo ID | xargs ${decoy} launch`, evadesShims: true },
    make_path: { shell: make(decoy), needs: "make", evadesShims: true },
    python_path: { shell: python(decoy), needs: "python3", evadesShims: true },
    node_path: { shell: node(decoy), needs: "node", evadesShims: true },
    bare_path: { code: bare(decoy, "output"), evadesShims: true },
    module_level_path: { top: bare(decoy), evadesShims: true },
    copy: { shell: `cp ${decoy} renamed; ./renamed launch ID`, evadesAll: true },
    sourced: { shell: `set -- launch ID; . ${decoy}`, evadesAll: true },
    shebang: { shell: `echo '#!${decoy} launch' >ID; chmod +x ID; ./ID`, evadesAll: true },
    descriptor: {
      shell:
        `python3 -c 'import os; f = os.open("${decoy}", 0); os.set_inheritable(f, True); os.execve(f, ["x", "launch", "ID"], {})'`,
      needs: IS_LINUX ? "python3" : "execveat",
      evadesShims: true,
    },
    worker: {
      code: `const worker = new Worker(${worker}, { type: "module" });
        await new Promise((resolve) => worker.onmessage = resolve);
        worker.terminate();`,
      evadesShims: true,
    },
  };
}
