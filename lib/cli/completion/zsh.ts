import { shellWord } from "../../base/text.ts";
import { type CommandOutline, type FlagOutline, type Offer, spellingsOf } from "./outline.ts";

function actionFor(offer: Offer): string {
  if (typeof offer !== "string") return `(${offer.join(" ")})`;
  return { tests: "_badguys_tests", files: "_files", folders: "_files -/", nothing: " " }[offer];
}

function specsFor(flag: FlagOutline): string[] {
  const { help, value, offer, repeatable } = flag;
  const argument = offer ? `:${value!.replaceAll(":", "\\:")}:${actionFor(offer)}` : "";
  return spellingsOf(flag).map((spelling) => {
    const joiner = !offer ? "" : spelling.startsWith("--") ? "=" : "+";
    return `${repeatable ? "*" : ""}${spelling}${joiner}[${help.replace(/[\\[\]:]/g, "\\$&")}]${argument}`;
  });
}

function caseFor({ name, flags, operands }: CommandOutline): string {
  const specs = [...flags.flatMap(specsFor), `*:argument:${actionFor(operands)}`];
  return `    ${name}) _arguments -S \\\n      ${specs.map(shellWord).join(" \\\n      ")} ;;`;
}

/** The script for zsh. It can be sourced, or saved as `_badguys` in a folder of `fpath`. */
export function zshScript(commands: readonly CommandOutline[]): string {
  const listed = commands.filter(({ summary }) => summary).map(({ name, summary }) => shellWord(`${name}:${summary}`));
  return `#compdef badguys

_badguys_tests() {
  local config=\${(Q)opt_args[--config]}
  [[ $config == "~/"* ]] && config=$HOME\${config:1}
  local -a names=(\${(f)"$($program --list-tests \${config:+--config=$config} 2>/dev/null)"})
  compadd -a names
}

_badguys() {
  local program=\${(Q)words[1]} command=run
  local -a subcommands=(
    ${listed.join("\n    ")}
  )
  if ((CURRENT == 2)); then
    [[ $PREFIX == -* ]] || _describe subcommand subcommands
  elif [[ $words[2] == (${commands.map(({ name }) => name).join("|")}) ]]; then
    command=$words[2]
    shift words
    ((CURRENT--))
  fi

  local dashes=\${words[(i)--]}
  if ((dashes < CURRENT)); then
    shift $dashes words
    ((CURRENT -= dashes))
    _normal
    return
  fi

  case $command in
${commands.map(caseFor).join("\n")}
  esac
}

if [[ $funcstack[1] == _badguys ]]; then
  _badguys "$@"
else
  (($+functions[compdef])) || { autoload -Uz compinit && compinit }
  compdef _badguys badguys
fi`;
}
