import { sideText } from "../agents/shared/side_files.ts";
import { messageOf } from "../core/errors.ts";
import { linkTarget, readBytes, statOf } from "../core/files.ts";
import { absolute, configFile, dirname, homeDir, realPath, withTilde } from "../core/paths.ts";
import type { Problem } from "../core/problem.ts";
import { Commands } from "../store/commands.ts";
import type { Store } from "../store/store.ts";
import { Entries } from "./entries.ts";
import { findOwn, readLedger, stateFiles } from "./ledger.ts";
import { type Shell, shellNote } from "./shell_note.ts";
import { byteText } from "./shells/format.ts";
import { zshFolder } from "./shells/zsh.ts";
import { SIZE_VARIABLES, sizeSetIn } from "./size.ts";
import { findTarget, flushesByItself, NoHistory, type Target } from "./target.ts";

/** A way in which a shell writes its own list over the file. */
interface Hazard {
  shell: Shell;
  /** The option's name in a `ShellNote`. */
  option?: string;
  /** `inRc` finds it in an rc file, and `unless` finds a setting there that makes it harmless. */
  inRc: RegExp;
  unless?: RegExp;
  what: string;
  fix: string;
}

const HAZARDS: Hazard[] = [
  {
    shell: "bash",
    option: "overwrites",
    inRc: /^[^#\n]*(?:PROMPT_COMMAND|trap)[^#\n]*history +-w|^\s*history +-w/m,
    what: "bash runs `history -w`, which overwrites flushed commands",
    fix: "use `history -a` instead",
  },
  {
    shell: "zsh",
    option: "overwrites",
    inRc: /^\s*(?:unsetopt[^#\n]* |setopt[^#\n]* no_?)append_?history/im,
    unless: /^\s*setopt[^#\n]* (?:inc_?append|share)_?history/im,
    what: "zsh has NO_APPEND_HISTORY, so each shell overwrites flushed commands when it exits",
    fix: "add `setopt APPEND_HISTORY` to .zshrc",
  },
  {
    shell: "zsh",
    inRc: /^(?!\s*alias)[^#\n]*\bfc +-W *(?:$|[;}'"#])/m,
    what: "zsh runs `fc -W`, which overwrites flushed commands",
    fix: "use `fc -AI` instead",
  },
];

/** What `xmarks doctor` reports about shell history. */
export async function historyProblems(store: Store): Promise<Problem[]> {
  const { settings } = store;
  const problems: Problem[] = [];
  try {
    await store.part(Commands).countFiltered([]);
    if (flushesByItself(settings)) problems.push(...targetProblems(findTarget(settings)));
  } catch (error) {
    const [, what, fix = "correct the setting"] = /^(.*?)(?:; ([^;]*))?$/s.exec(messageOf(error))!;
    problems.push({ what: `no commands reach your shell history: ${what}`, fix, minor: error instanceof NoHistory });
  }
  return problems;
}

function targetProblems({ shell, path, options, format, size }: Target): Problem[] {
  const rcFiles = shell === "zsh" ? [`${zshFolder()}/.zshrc`] : ["~/.bashrc", "~/.bash_profile"];
  const rc = rcFiles.map((file) => sideText(absolute(file, homeDir()))).join("\n");
  const problems: Problem[] = HAZARDS.filter((hazard) =>
    hazard.shell === shell &&
    (options.includes(hazard.option ?? "-") || (hazard.inRc.test(rc) && !hazard.unless?.test(rc)))
  ).map(({ what, fix }) => ({ what, fix }));
  if (shell === "bash" && options.includes("no-append")) {
    problems.push({
      what: "bash has histappend off, so a shell that ran more than HISTSIZE commands overwrites flushed ones",
      fix: "add `shopt -s histappend` to ~/.bashrc",
      minor: true,
    });
  }
  const limit = shellNote(shell) ? size : sizeSetIn(shell, rc);
  const bytes = readBytes(path);
  if (limit !== undefined && bytes) {
    const entries = new Entries(`${byteText(bytes).trimEnd()}\n`, format);
    const typed = entries.length - findOwn(entries, readLedger(stateFiles(linkTarget(path)).ledger)).size;
    if (typed >= limit) {
      problems.push({
        what: `${withTilde(path)} is full at ${limit} entries, so it has no room for agents' commands`,
        fix: `raise ${SIZE_VARIABLES[shell].join(" and ")}; xmarks setup does that where they have their stock values`,
        minor: true,
      });
    }
  }
  const used = shellNote(shell)?.path;
  const fix = `set history.path in ${withTilde(configFile())}`;
  if (used && realPath(used) !== realPath(path)) {
    problems.push({
      what: `commands go to ${withTilde(path)}, but ${shell} reads ${withTilde(used)}`,
      fix,
      minor: true,
    });
  }
  if (path !== format.defaultPath() && !statOf(dirname(path))) {
    problems.push({ what: `the folder of the history file ${withTilde(path)} does not exist`, fix });
  }
  return problems;
}
