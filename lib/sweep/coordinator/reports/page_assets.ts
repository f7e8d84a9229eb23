// The style and the script of the HTML report. Neither holds anything that a tool printed.

/** Each outcome has a letter as well as a colour. The evidence of a cell shows while it is the link's target. */
export const STYLE = `
:root { color-scheme: light dark; --line: #8885; --soft: color-mix(in srgb, CanvasText 7%, Canvas); }
* { box-sizing: border-box; }
body { font: 15px/1.45 system-ui, sans-serif; margin: 0; display: grid; grid-template-columns: minmax(0, 3fr) minmax(0, 2fr); height: 100vh; }
main, aside { overflow: auto; padding: 0 24px 24px; overflow-wrap: anywhere; scroll-padding-top: 3em; }
aside { border-left: 1px solid var(--line); background: var(--soft); }
h1 { font-size: 1.3em; } h2 { font-size: 1.1em; margin-top: 1.4em; } h3 { font-size: 1em; margin-bottom: .3em; }
code, pre, tbody th { font-family: ui-monospace, monospace; font-size: .9em; }
pre { white-space: pre-wrap; margin: 0; padding: 8px; background: Canvas; border: 1px solid var(--line); }
pre.replay { user-select: all; }
ol, ul { padding-left: 1.5em; } li { margin: .3em 0; }
table { border-collapse: collapse; }
th { text-align: left; font-weight: normal; }
thead th { position: sticky; top: 0; background: Canvas; font-size: .8em; font-weight: bold; text-align: center; padding: 6px 3px; white-space: nowrap; }
thead th:first-child { text-align: left; }
tbody th { padding-right: 12px; }
tbody tr { border-top: 1px solid var(--line); }
tbody tr:hover, tbody tr:focus-within { background: var(--soft); }
td { text-align: center; padding: 1px; white-space: nowrap; }
.mark { display: inline-block; min-width: 1.9em; padding: 0 .3em; border-radius: 3px; text-align: center; text-decoration: none; color: inherit; }
.high { background: #b3261e; color: #fff; font-weight: bold; }
.medium { background: #f2a03d; color: #000; font-weight: bold; }
.low { background: #fbeaa5; color: #000; }
.passed { background: #3a9a5530; }
.waived, .unreached { box-shadow: inset 0 0 0 1px var(--line); }
a:focus-visible, a[aria-current] { outline: 3px solid Highlight; outline-offset: 1px; }
.legend > span { white-space: nowrap; margin-right: .8em; }
aside section:not(:target), aside:has(:target) .hint { display: none; }
aside section { outline: none; }
@media (max-width: 900px) {
  body { grid-template-columns: minmax(0, 1fr); grid-template-rows: minmax(0, 3fr) minmax(0, 2fr); }
  aside { border-left: 0; border-top: 1px solid var(--line); }
}`;

/** Arrow keys move between cells, and Escape returns from the evidence. Without it the links still work. */
export const SCRIPT = `
let current;
addEventListener("click", (event) => {
  const link = event.target.closest("main a");
  if (!link) return;
  current?.removeAttribute("aria-current");
  current = link;
  link.setAttribute("aria-current", "true");
});
addEventListener("keydown", (event) => {
  if (event.key === "Escape") return current?.focus();
  const cell = event.target.closest("td");
  const step = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 }[event.key];
  if (!cell || !step) return;

  event.preventDefault();
  const isVertical = event.key === "ArrowUp" || event.key === "ArrowDown";
  const line = isVertical ? "td:nth-child(" + (cell.cellIndex + 1) + ") a" : "a";
  const links = [...cell.closest(isVertical ? "tbody" : "tr").querySelectorAll(line)];
  const next = links[links.indexOf(event.target) + step];
  next?.click();
  next?.focus();
});`;
