import { type CommandOutline, type Offer, spellingsOf } from "./outline.ts";

/** Empty leaves it to bash, which completes paths. */
function actionFor(offer: Offer): string {
  if (typeof offer !== "string") return `words="${offer.join(" ")}"`;
  return { tests: "_badguys_tests", files: ":", folders: "_badguys_folders", nothing: "_badguys_nothing" }[offer];
}

function casesFor({ name, flags, operands }: CommandOutline): string[] {
  const values = flags.filter(({ offer }) => offer).map((flag) => {
    const patterns = spellingsOf(flag).map((spelling) => `${name}:${spelling}`);
    return `${patterns.join(" | ")}) ${actionFor(flag.offer!)} ;;`;
  });
  const all = flags.flatMap(spellingsOf).join(" ");
  return [...values, `${name}:*) if [[ $current == -* ]]; then words="${all}"; else ${actionFor(operands)}; fi ;;`];
}

/** The script for bash. It needs no package of helpers, and runs in bash 3.2. */
export function bashScript(commands: readonly CommandOutline[]): string {
  const listed = commands.filter(({ summary }) => summary).map(({ name }) => name);
  return `_badguys_nothing() { compopt +o default 2>/dev/null; }
_badguys_folders() { compopt +o default -o dirnames 2>/dev/null; }

# Names are compared and quoted, and never expanded.
_badguys_tests() {
  local name index config=() typed=\${current//[\\\\\\'\\"]/}
  for ((index = 1; index < COMP_CWORD - 1; index++)); do
    [[ \${COMP_WORDS[index]} == --config ]] || continue
    [[ \${COMP_WORDS[index + 1]} == = ]] && ((index++))
    config=(--config "\${COMP_WORDS[index + 1]}")
    [[ \${config[1]} == "~/"* ]] && config[1]=$HOME\${config[1]:1}
  done
  while IFS= read -r name; do
    [[ $name == "$typed"* ]] || continue
    [[ $current == [\\'\\"]* ]] || printf -v name %q "$name"
    COMPREPLY+=("$name")
  done < <("\${COMP_WORDS[0]}" --list-tests "\${config[@]}" 2>/dev/null)
  _badguys_nothing
}

_badguys() {
  local current=\${COMP_WORDS[COMP_CWORD]} previous=\${COMP_WORDS[COMP_CWORD - 1]} command=run words= index
  COMPREPLY=()
  # bash splits --flag=value into three words.
  [[ $previous == = ]] && previous=\${COMP_WORDS[COMP_CWORD - 2]}
  [[ $current == = ]] && current=
  for ((index = 1; index < COMP_CWORD; index++)); do
    [[ \${COMP_WORDS[index]} == -- ]] || continue
    ((index == COMP_CWORD - 1)) && COMPREPLY=($(compgen -c -- "$current"))
    return 0
  done

  if ((COMP_CWORD == 1)); then
    [[ $current == -* ]] || words="${listed.join(" ")}"
  else
    case \${COMP_WORDS[1]} in ${commands.map(({ name }) => name).join(" | ")}) command=\${COMP_WORDS[1]} ;; esac
  fi
  case $command:$previous in
    ${commands.flatMap(casesFor).join("\n    ")}
  esac
  [[ -z $words ]] || COMPREPLY=($(compgen -W "$words" -- "$current"))
  return 0
}

complete -o default -F _badguys badguys`;
}
