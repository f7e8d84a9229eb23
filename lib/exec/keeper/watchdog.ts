// `pkill -9 deno` kills the front and the keeper at once. So a shell waits apart from both, and outlives them.
import { hasProcfs } from "../../process/linux/procfs.ts";
import { isMarked, mark, MARK_PATTERN } from "../marks.ts";

/**
 * If its input ends without a line, it kills every process that bears the run's mark, until it finds none that is new.
 * It waits in the background, so that it is no descendant of the keeper, whose descendants are all the command's.
 * Nothing in its command line would match `pkill -f badguys`.
 */
const SCRIPT = `exec 3<&0
{
  read -r _ <&3 && exit
  killed=" "
  while :; do
    before=$killed
    for file in $(grep -ls "$1" /proc/[0-9]*/limits); do
      pid=\${file#/proc/} pid=\${pid%/*}
      case $killed in *" $pid "*) ;; *) kill -KILL "$pid"; killed="$killed$pid " ;; esac
    done
    [ "$killed" != "$before" ] || exit
  done
} &`;

/** Has all that the keeper starts from now on killed if the keeper dies, until the returned function is called. */
export async function postWatchdog(): Promise<(() => Promise<void>) | undefined> {
  // Below another `badguys exec`, that one's mark stays, and its watchdog serves.
  if (!hasProcfs() || isMarked()) return undefined;

  const shell = new Deno.Command("/bin/sh", {
    args: ["-c", SCRIPT, "watchdog", MARK_PATTERN],
    clearEnv: true,
    env: { PATH: "/usr/bin:/bin:/run/current-system/sw/bin" },
    cwd: "/",
    detached: true,
    stdin: "piped",
    stdout: "piped",
    stderr: "null",
  }).spawn();
  await shell.status;
  mark(Deno.pid, 0);

  return async () => {
    // The command may have killed it.
    await shell.stdin.getWriter().write(new TextEncoder().encode("\n")).catch(() => {});
    // Its output ends when it does.
    await shell.stdout.getReader().read();
  };
}
