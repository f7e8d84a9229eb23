// `badguys record`: a command that is run to see what it does, in place of being checked.

/** Runs a command, and notes all that a test could say of it. Only `badguys record` makes this step. */
export interface RecordingStep {
  name?: string;
  argv: readonly string[];
}

/** One output stream: as exact text with placeholders for the test's folders, or else as a snapshot's content. */
export type RecordedOutput = { equals: string } | { snapshot: string };

/** What the command did. */
export interface Recording {
  code: number | null;
  signal: string | null;
  stdout: RecordedOutput;
  stderr: RecordedOutput;
  changes: Record<"created" | "modified" | "deleted", string[]>;
  /** Whether it failed without a message, or with a stack trace. */
  isUnhelpful: boolean;
}

/** Text as a TOML test must spell it: braces are escaped, and each of the paths gives way to its placeholder. */
export function withPlaceholders(text: string, paths: Readonly<Record<string, string>>): string {
  const named = Object.entries(paths).filter(([, path]) => path !== "/");
  return named.reduce((result, [name, path]) => result.replaceAll(path, `{{${name}}}`), text.replaceAll("{{", "{{{{"));
}
