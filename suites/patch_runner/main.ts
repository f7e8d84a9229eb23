// A small patch runner on top of git: the subject of the default suite. See HELP in arguments.ts.
import { HELP, parseArguments, type Request } from "./arguments.ts";
import { archive, type Change, draftBundle, latestUnsuccessful, readPatch } from "./bundle.ts";
import { asFailure, EXIT, Failure } from "./failure.ts";
import { announce, narrate, print, setVerbosity } from "./output.ts";
import { cleanHead, enterRepo, land, type Repo } from "./repo.ts";
import { Workspace } from "./workspace.ts";

/** Holds back signals, so that they cannot cut a step in half. The returned function throws if one has come. */
function deferSignals(): () => void {
  let received: string | undefined;
  for (const signal of ["SIGINT", "SIGTERM"] as const) Deno.addSignalListener(signal, () => received = signal);
  return () => {
    if (received) throw new Failure("interrupted", `stopped by ${received}; nothing was committed`, "run it again");
  };
}

async function commitOrArchive(workspace: Workspace, head: string, change: Change): Promise<string> {
  const { issue, message, bundle } = change;
  try {
    return await workspace.commit(head, `Issue ${issue}: ${message}`);
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    const kept = bundle ?? archive(workspace.bundle, issue, "unsuccessful");
    throw new Failure(error.kind, error.message, `${error.fix}, then rerun ${kept} with -l`);
  }
}

async function apply(repo: Repo, change: Change): Promise<void> {
  const head = await cleanHead();
  const stopIfSignalled = deferSignals();
  using workspace = new Workspace(repo, change.issue);
  draftBundle(workspace.bundle, change);
  narrate(`trying the patch in ${workspace.path}`);
  const commit = await commitOrArchive(workspace, head, change);
  stopIfSignalled();
  narrate("moving the branch");
  await land(commit, workspace.index);
  try {
    const archived = archive(change.bundle ?? workspace.bundle, change.issue, "successful");
    announce(`committed issue ${change.issue}; archived as ${archived}`);
  } catch (error) {
    throw new Failure("system", `committed, but then: ${asFailure(error).message}`, "do not run it again; see git log");
  }
}

async function perform(request: Request): Promise<void> {
  if (request.action === "help") return print(HELP);
  // Read first: the path is relative to where the user stands.
  const given = request.action === "apply" ? { ...request, patch: readPatch(request.patchPath) } : undefined;
  await apply(await enterRepo(), given ?? latestUnsuccessful());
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
