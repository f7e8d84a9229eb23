// A small patch runner on top of git: the subject of the default suite. See HELP in arguments.ts.
import { HELP, parseArguments, type Request } from "./arguments.ts";
import { archive, type Change, draftBundle, latestUnsuccessful, readPatch } from "./bundle.ts";
import { asFailure, EXIT, Failure } from "./failure.ts";
import { announce, narrate, print, setVerbosity } from "./output.ts";
import { enterRepo, land, requireCleanHead } from "./repo.ts";
import { Workspace } from "./workspace.ts";

/** Holds back signals, so that they cannot cut a step in half. The returned function throws if one has come. */
function deferSignals(): () => void {
  let received: string | undefined;
  for (const signal of ["SIGINT", "SIGTERM"] as const) Deno.addSignalListener(signal, () => received = signal);
  return () => {
    if (received) throw new Failure("interrupted", `stopped by ${received}; nothing was committed`, "run it again");
  };
}

async function commitOrArchive(workspace: Workspace, { issue, message, bundle }: Change): Promise<string> {
  try {
    return await workspace.commit(`Issue ${issue}: ${message}`);
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    const kept = bundle ?? archive(workspace.bundle, issue, "unsuccessful");
    throw new Failure(error.kind, error.message, `${error.fix}, then rerun ${kept} with -l`);
  }
}

async function apply(change: Change): Promise<void> {
  await requireCleanHead();
  const stopIfSignalled = deferSignals();
  await using workspace = new Workspace(change.issue);
  draftBundle(workspace.bundle, change);
  narrate(`trying the patch in ${workspace.path}`);
  const commit = await commitOrArchive(workspace, change);
  stopIfSignalled();
  narrate("moving the branch");
  await land(commit);
  const archived = archive(change.bundle ?? workspace.bundle, change.issue, "successful");
  announce(`committed issue ${change.issue}; archived as ${archived}`);
}

async function perform(request: Request): Promise<void> {
  if (request.action === "help") return print(HELP);
  // Read first: the path is relative to where the user stands.
  const given = request.action === "apply" ? { ...request, patch: readPatch(request.patchPath) } : undefined;
  await enterRepo();
  await apply(given ?? latestUnsuccessful());
}

try {
  const { verbosity, request } = parseArguments(Deno.args);
  setVerbosity(verbosity);
  await perform(request);
} catch (error) {
  const { kind, message, fix } = asFailure(error);
  console.error(`error: ${message}\nfix: ${fix}`);
  Deno.exitCode = EXIT[kind];
}
