/**
 * What a launcher does before it becomes Deno. bin/badguys has a copy. The variables are read by
 * lib/exec/update_check.ts, lib/exec/node_options.ts and lib/exec/front/ignored_signals.ts.
 */
export const LAUNCHER_PRELUDE = `# Deno would look for a newer release of itself.
export DENO_NO_UPDATE_CHECK="\${DENO_NO_UPDATE_CHECK-set-by-badguys}"

# Deno soon forgets which signals it was started ignoring, as under nohup. They are those that a shell cannot trap.
if [ "\${1-}" = exec ]; then
  export BADGUYS_IGNORED_SIGNALS=
  for _signal in 1 2 15; do
    _ignored=$_signal
    trap _ignored= $_signal && kill -$_signal $$
    trap - $_signal
    BADGUYS_IGNORED_SIGNALS="$BADGUYS_IGNORED_SIGNALS $_ignored"
  done

  # Deno would run what this variable preloads, outside the guards.
  [ -z "\${NODE_OPTIONS-}" ] || { export BADGUYS_NODE_OPTIONS="$NODE_OPTIONS"; unset NODE_OPTIONS; }
fi
`;
