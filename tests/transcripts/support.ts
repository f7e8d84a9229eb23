/** A `console` block. */
export function block(session: string): string {
  return `\`\`\`console\n${session}\n\`\`\`\n`;
}

/** A Markdown transcript with one test for each heading. */
export function page(sessions: Record<string, string>): string {
  return Object.entries(sessions).map(([title, session]) => `## ${title}\n\n${block(session)}`).join("\n");
}

/** A cram file that has no prose. */
export function cramFile(session: string): string {
  return `${session.replace(/^/gm, "  ")}\n`;
}
