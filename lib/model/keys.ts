const LETTERS = [..."abcdefghijklmnopqrstuvwxyz"];

/** What a terminal sends for each key that a dialog can press. */
export const KEYS: Readonly<Record<string, string>> = {
  enter: "\r",
  tab: "\t",
  space: " ",
  escape: "\x1b",
  backspace: "\x7f",
  delete: "\x1b[3~",
  up: "\x1b[A",
  down: "\x1b[B",
  right: "\x1b[C",
  left: "\x1b[D",
  home: "\x1b[H",
  end: "\x1b[F",
  ...Object.fromEntries(LETTERS.map((letter, index) => [`ctrl-${letter}`, String.fromCharCode(index + 1)])),
  "ctrl-\\": "\x1c",
};
