// The entries of the two transcript formats. Their readers are loaded only for a suite that has such files.
import type { Format } from "../format.ts";

/** Transcripts in Markdown. */
export const markdownFormat: Format = {
  extensions: [".md"],

  async open(_files, { project }) {
    const { readMarkdownFile } = await import("./markdown.ts");
    return (file) => readMarkdownFile(file, project);
  },
};

/** Transcripts in cram's format. */
export const cramFormat: Format = {
  extensions: [".t"],
  // Perl's tests end in .t too.
  mustBeListed: true,

  async open(_files, { project }) {
    const { readCramFile } = await import("./cram.ts");
    return (file) => readCramFile(file, project);
  },
};
