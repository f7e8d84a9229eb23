import { displayPath } from "../base/files.ts";
import { printable } from "../base/text.ts";
import type { Reporter } from "../suite/events.ts";
import { isGrouped } from "./groups.ts";
import { defuseWorkflowCommands, type stdout } from "./output.ts";
import { describeFailure, describeRefusal, type Invocation } from "./wording.ts";

function annotation(properties: Record<string, string>, message: string, level = "error"): string {
  const encode = (text: string, special: RegExp): string =>
    defuseWorkflowCommands(printable(text)).replace(special, encodeURIComponent);
  const pairs = Object.entries(properties).map(([key, value]) => `${key}=${encode(value, /[%\n:,]/g)}`);
  return `::${level} ${pairs.join(",")}::${encode(message, /[%\n]/g)}\n`;
}

/** Reports each failure as an annotation of GitHub Actions. */
export function githubReporter(stream: typeof stdout, invocation: Invocation): Reporter {
  const workspace = Deno.env.get("GITHUB_WORKSPACE") || invocation.repoRoot;
  const annotatedGroups = new Set<string | undefined>();
  return (event) => {
    if (event.type === "test_finished" && (event.result.status === "failed" || event.result.firstFailure)) {
      const { result } = event;
      if (isGrouped(result)) {
        if (annotatedGroups.has(result.group)) return;
        annotatedGroups.add(result.group);
      }

      const line = result.line === undefined ? undefined : { line: String(result.line) };
      const title = result.firstFailure ? `${result.name} is flaky` : result.name;
      const properties = { file: displayPath(result.file, workspace), ...line, title };
      stream.raw(
        annotation(properties, describeFailure(result, invocation), result.status === "failed" ? "error" : "warning"),
      );
    } else if (event.type === "run_finished" && event.summary.error) {
      stream.raw(annotation({ title: "badguys" }, describeRefusal(event.summary.error)));
    }
  };
}
