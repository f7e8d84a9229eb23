import type { CommandOutline, Offer } from "./outline.ts";

function quoted(text: string): string {
  return `'${text.replace(/[\\']/g, "\\$&")}'`;
}

function optionsFor(offer: Offer): string {
  if (typeof offer !== "string") return `-f -a ${quoted(offer.join(" "))}`;
  const folders = "-f -a '(__fish_complete_directories)'";
  return { tests: "-f -a '(__badguys_tests)'", files: "-F", folders, nothing: "-f" }[offer];
}

function linesFor({ name, summary, flags, operands }: CommandOutline): string[] {
  const complete = `complete -c badguys -n '__badguys_is ${name}'`;
  return [
    ...summary ? [`complete -c badguys -n __badguys_is_first -a ${name} -d ${quoted(summary)}`] : [],
    ...operands === "files" ? [] : [`${complete} ${optionsFor(operands)}`],
    ...flags.map(({ name, short, help, offer }) => {
      const value = offer ? ` -r ${optionsFor(offer)}` : "";
      return `${complete} -l ${name}${short ? ` -s ${short}` : ""}${value} -d ${quoted(help)}`;
    }),
  ];
}

/** The script for fish. */
export function fishScript(commands: readonly CommandOutline[]): string {
  return `function __badguys_is_first
    test (count (commandline -opc)) = 1
end

function __badguys_is
    set -l words (commandline -opc)
    contains -- "$words[2]" ${commands.map(({ name }) => name).join(" ")}; or set words[2] run
    test "$words[2]" = $argv[1]
end

function __badguys_tests
    set -l words (commandline -opc)
    set -l config (string match -- '--config=*' $words)
    set -l at (contains -i -- --config $words); and set config --config $words[(math $at + 1)]
    string match -q -- '~/*' "$config[2]"; and set config[2] $HOME(string sub -s 2 -- $config[2])
    $words[1] --list-tests $config 2>/dev/null
end

complete -c badguys -e
${commands.flatMap(linesFor).join("\n")}`;
}
