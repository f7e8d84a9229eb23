// As much of Markdown as it takes to find a page's examples, links and headings.

export interface Block {
  language: string;
  /** The line of its opening fence. */
  line: number;
  text: string;
}

const FENCE = /^( *)(`{3,})(\w*).*\n([\s\S]*?)^\1\2 *$/gm;

export function fencedBlocks(page: string): Block[] {
  return [...page.matchAll(FENCE)].map(({ 1: margin, 3: language, 4: body, index }) => ({
    language,
    line: page.slice(0, index).split("\n").length,
    text: body.replace(new RegExp(`^${margin}`, "gm"), ""),
  }));
}

/** The targets of links and images that name no scheme. */
export function relativeLinks(page: string): string[] {
  const prose = page.replace(FENCE, "").replace(/`[^`\n]*`/g, "");
  return [...prose.matchAll(/\]\(([^)\s]+)[^)]*\)|^\[[^\]]+\]: +(\S+)/gm)]
    .map((match) => match[1] ?? match[2])
    .filter((target) => !/^\w+:/.test(target));
}

/** The anchors that GitHub gives the headings. */
export function anchors(page: string): string[] {
  return [...page.replace(FENCE, "").matchAll(/^#+ +(.+)$/gm)]
    .map(([, title]) => title.toLowerCase().replace(/[^\p{L}\p{N}_ -]/gu, "").replaceAll(" ", "-"));
}
