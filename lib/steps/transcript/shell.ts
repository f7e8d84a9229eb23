// How the shell of a transcript is started in each dialect.
import { basename, dirname } from "node:path";
import { entriesOf } from "../../base/files.ts";
import { shellWord } from "../../base/text.ts";
import { makeFolderUnheld } from "../../fence/unheld.ts";
import { bytesOf, toByteText, type TranscriptDialect } from "../../model/transcript.ts";
import type { Command } from "../../process/command.ts";
import type { StepContext } from "../context.ts";
import type { Script } from "./script.ts";

/** The shell of every transcript. */
export const SHELL = "/bin/sh";

const CRAM_ENV = { LANG: "C", LC_ALL: "C", LANGUAGE: "C", TZ: "GMT", CDPATH: "", COLUMNS: "80", GREP_OPTIONS: "" };

function fileVariables(file: string): Record<string, string> {
  return { TESTDIR: dirname(file), TESTFILE: basename(file) };
}

/** The script is a file, so that the commands find their input empty. It is named `sh` for the shell's messages. */
function startForMarkdown(test: StepContext, script: Script): Command {
  const folder = dirname(test.scratch);
  const prologue = toByteText(`cd ${shellWord(test.workdir)} || exit; unset OLDPWD; `);
  Deno.writeFileSync(`${folder}/sh`, bytesOf(script.text(prologue)));
  return test.launcher.start([SHELL, "sh"], {
    cwd: folder,
    env: fileVariables(test.file!),
    shell: script.text(""),
    gathersOutput: true,
  });
}

/** As under cram: the script is the shell's input, and the folder is named after the file, unless it was prepared. */
function startForCram(test: StepContext, script: Script): Command {
  const file = test.file!;
  let cwd = test.workdir;
  if (cwd === test.scratch && entriesOf(cwd).length === 0) {
    cwd = `${cwd}/${basename(file)}`;
    if (!makeFolderUnheld(cwd, 0o777)) Deno.mkdirSync(cwd);
  }

  const env = { ...CRAM_ENV, ...fileVariables(file), TESTSHELL: SHELL, CRAMTMP: test.scratch };
  const stdin = bytesOf(script.text(`export TEMP="$TMPDIR" TMP="$TMPDIR"; `));
  return test.launcher.start([SHELL, "-"], { cwd, env, stdin, shell: script.text(""), gathersOutput: true });
}

/** Starts the shell on a script. */
export function startShell(test: StepContext, dialect: TranscriptDialect, script: Script): Command {
  return dialect === "cram" ? startForCram(test, script) : startForMarkdown(test, script);
}
