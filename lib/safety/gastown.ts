import { hostEnv } from "../base/host_env.ts";
import type { AgentProbe } from "./probes.ts";

const OPERATOR_RIG = "GASTOWN_TEST_RUNNING_RIG";

/**
 * The probe for a Gas Town rig. Spread it to add a `cwd` inside the rig's town. With `madeByTest`, stopping the rig
 * discards its agents' uncommitted work.
 */
export function gastownRig(name: string, options: { madeByTest?: boolean } = {}): AgentProbe {
  if (typeof name !== "string" || !/^\w[\w.-]*$/.test(name)) {
    throw new Error(`gastownRig: ${JSON.stringify(name)} is not the name of a rig`);
  }
  if (name === hostEnv()[OPERATOR_RIG]?.trim()) {
    throw new Error(
      `gastownRig: this is the operator's own rig (${OPERATOR_RIG}), and a probe would stop it; watch only rigs that the test makes`,
    );
  }
  return {
    status: ["gt", "polecat", "list", name, "--json"],
    where: { session_running: true },
    // The daemon also starts these two for each working rig.
    singleAgents: ["witness", "refinery"].map((role) => ({
      status: ["gt", role, "status", name, "--json"],
      where: { running: true },
    })),
    // `gt rig park` leaves polecats running. A plain stop refuses while one has uncommitted work, and `--force` needs
    // a terminal. `--nuclear` discards that work, which in any other rig is somebody's.
    stop: ["gt", "rig", "stop", name, ...options?.madeByTest === true ? ["--nuclear"] : []],
    // Polecats live in the operator's tmux server, which the test's private folders would hide.
    hostEnv: [
      "HOME",
      "TMPDIR",
      "TMUX_TMPDIR",
      "GT_TMUX_SOCKET",
      "XDG_CONFIG_HOME",
      "XDG_DATA_HOME",
      "XDG_STATE_HOME",
      "XDG_RUNTIME_DIR",
    ],
  };
}
