// This loads before the rest of the CLI, so it must stay small.
import { entryCommand } from "../../base/locate.ts";
import { ownChildren } from "../../pool/spawn.ts";
import { libc } from "../../process/libc.ts";
import { Channel, openChannel } from "../channel.ts";
import { hideNodeOptions } from "../node_options.ts";
import type { KeeperMessage, Orders, SignalNotice } from "../protocol.ts";
import { suppressUpdateCheck } from "../update_check.ts";

/** The front's end of the channel. */
export type ToKeeper = Channel<KeeperMessage, Orders | SignalNotice>;

/** A keeper that waits for its orders. */
interface StartedKeeper {
  keeper: Deno.ChildProcess;
  channel: ToKeeper;
}

let early: StartedKeeper | undefined;

function takeEarlyKeeper(): StartedKeeper | undefined {
  const started = early;
  early = undefined;
  return started;
}

/** The keeper inherits all that the command is to have: descriptors, environment and process group. */
export function startKeeper(): StartedKeeper {
  if (early) return takeEarlyKeeper()!;

  const [ours, theirs] = openChannel();
  const channel: ToKeeper = new Channel(ours);

  suppressUpdateCheck();
  hideNodeOptions();
  const [program, ...args] = [...entryCommand("keeper"), String(theirs)];
  try {
    const keeper = new Deno.Command(program, { args, stdin: "inherit", stdout: "inherit", stderr: "inherit" }).spawn();
    ownChildren.add(keeper.pid);
    return { keeper, channel };
  } finally {
    libc.close(theirs);
  }
}

/** Starts the keeper ahead of need, so that it boots while the CLI loads. The result ends it if nothing came to use it. */
export function startKeeperEarly(): () => Promise<void> {
  try {
    early = startKeeper();
  } catch {
    // It is tried again where a failure can be reported.
  }

  return async () => {
    const unused = takeEarlyKeeper();
    // Without orders it exits.
    unused?.channel.close();
    await unused?.keeper.status;
  };
}
