// The shell script that stands in for a program. It uses built-ins wherever it can, so that it is quick under any PATH.
// Its variables have names that no tool's environment is likely to hold, since it would change those for a real program.
import { shellWord } from "../../base/text.ts";
import type { Stub } from "../../model/scene_types.ts";
import { findProgram } from "../../process/find_program.ts";
import { hostPath } from "../environment.ts";

/** The files through which stubs and their lane talk, below the folder of the stubs. */
export const STUB_FILES = {
  /** A folder for each stub, with a file of arguments for each call. */
  calls: ".calls",
  /** A FIFO on which a stub asks which answer to give. */
  questions: ".questions",
  /** A FIFO that gets a newline for each answer that is ready. */
  bell: ".bell",
  /** Emptied by a stub that could not record a call. That works on a full disk too. */
  intact: ".intact",
  /** In a stub's folder of calls: a recent call's number, from which to search for a free one. */
  recent: "recent",
  /** In a stub's folder of calls: it left a pipe unread. */
  unread: "unread",
} as const;

/** Whether the choice among some answers depends on the call, so that the lane must make it. */
export function needsChoice([first]: readonly Stub[]): boolean {
  return first.with !== undefined || first.times !== undefined;
}

function realProgram(name: string): string {
  return shellWord(findProgram(name, `/bin:/usr/bin:${hostPath()}`, "/") ?? name);
}

function printing(text: string | undefined, redirect: string): string[] {
  if (!text) return [];
  const format = text.replace(/[\\%]/g, "$&$&").replace(/[\0-]/g, (char) => char === "-" ? "\\055" : "\\000");
  return [`printf ${shellWord(format)}${redirect}`];
}

/** A file for each call, claimed with noclobber: calls made side by side cannot mix, however long they are. */
function recording(folder: string, name: string): string {
  return `_stub_dir=${shellWord(folder)}
_stub_calls=$_stub_dir/${STUB_FILES.calls}/${name}
_stub_lost() { true >|"$_stub_dir/${STUB_FILES.intact}"; exit 125; }
trap _stub_lost XFSZ
read -r _stub_number <"$_stub_calls/${STUB_FILES.recent}" || _stub_number=0
set -C
until { true >"$_stub_calls/$_stub_number"; } 2>/dev/null; do
  [ -e "$_stub_calls/$_stub_number" ] || _stub_lost
  _stub_number=$((_stub_number + 1))
done
set +C
echo "$_stub_number" 1<>"$_stub_calls/${STUB_FILES.recent}"
_stub_call=$_stub_calls/$_stub_number
[ $# = 0 ] || printf '%s\\0' "$@" >>"$_stub_call" || _stub_lost`;
}

/** All stubs share the bell, so one that hears it for another's answer rings it again. */
function asking(name: string): string {
  return `echo "${name} $_stub_number" >"$_stub_dir/${STUB_FILES.questions}" || _stub_lost
while read -r _stub_answer <"$_stub_dir/${STUB_FILES.bell}"; do
  [ -s "$_stub_call.answer" ] && break
  echo >"$_stub_dir/${STUB_FILES.bell}"
done
read -r _stub_answer <"$_stub_call.answer" || _stub_lost`;
}

function passingThrough(name: string): string {
  return `set -f
IFS=:
for _stub_folder in $PATH; do
  _stub_real=\${_stub_folder:-.}/${name}
  if [ -f "$_stub_real" ] && [ -x "$_stub_real" ] && ! [ "$_stub_real" -ef "$_stub_dir/${name}" ]; then
    exec "$_stub_real" "$@"
  fi
done
echo "${name}: not found" >&2
exit 127`;
}

function answering(name: string, answer: Stub): string {
  const lines: string[] = [];
  if (answer.readsStdin) {
    lines.push(`${realProgram("cat")} >"$_stub_call.stdin" || _stub_lost`, `exec <"$_stub_call.stdin"`);
  } else if (!answer.passthrough) {
    lines.push(`[ -p /dev/stdin ] && true >"$_stub_calls/${STUB_FILES.unread}"`);
  }
  if (answer.delaySeconds) lines.push(`${realProgram("sleep")} ${answer.delaySeconds.toFixed(3)}`);

  if (answer.passthrough) lines.push(passingThrough(name));
  else lines.push(...printing(answer.stdout, ""), ...printing(answer.stderr, " >&2"), `exit ${answer.rc ?? 0}`);
  return lines.join("\n");
}

/** The script of one stub. The schema has made sure that its name needs no quotes. */
export function stubScript(folder: string, name: string, answers: readonly Stub[]): string {
  const start = `#!/bin/sh\n${recording(folder, name)}\n`;
  if (!needsChoice(answers)) return `${start}${answering(name, answers[0])}\n`;

  const branches = answers.map((answer, index) => `${index})\n${answering(name, answer)} ;;\n`);
  return `${start}${asking(name)}
case $_stub_answer in
${branches.join("")}esac
echo "${name}: no answer of the stub fits this call" >&2
exit 125
`;
}
