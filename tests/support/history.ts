// Real shells as readers of history files, and commands that are awkward to store.
import type { Random } from "./random.ts";
import type { Sandbox } from "./sandbox.ts";
import { type ClaudeSession, claudeSession, type SessionOptions } from "./sessions.ts";

export const SHELLS = ["zsh", "bash", "fish"] as const;
export type Shell = typeof SHELLS[number];
export const HISTORY_FILES = { zsh: ".zsh_history", bash: ".bash_history", fish: ".local/share/fish/fish_history" };

export function useShell(box: Sandbox, shell: Shell) {
  box.env.SHELL = `/bin/${shell}`;
  return box.path(HISTORY_FILES[shell]);
}

export function configure(box: Sandbox, history: object) {
  box.write(".config/xmarks/config.jsonc", JSON.stringify({ history }));
}

export function sessionWith(box: Sandbox, commands: string[], options: SessionOptions = {}) {
  const session = claudeSession(box, options).prompt("do it");
  for (const command of commands) session.bash(command);
  return session;
}

export function flush(box: Sandbox, { hash }: { hash: string }, ...flags: string[]) {
  return box.ok(["xmarks", "flush", "-s", hash, ...flags]);
}

export function logCall(box: Sandbox, session: ClaudeSession, command: string, fields: object = {}) {
  const call = { tool_name: "Bash", tool_input: { command }, tool_use_id: `toolu_${crypto.randomUUID()}` };
  return box.hook(session.payload("PostToolUse", { ...call, ...fields }));
}

/** The entries that a newly started shell has, oldest first. */
export async function recalled(
  box: Sandbox,
  shell: Shell,
  { path = HISTORY_FILES[shell], bash = "bash", rc = "" } = {},
) {
  if (shell === "fish") return (await box.ok(["fish", "-c", "history -z --reverse"])).split("\0").slice(0, -1);
  const load = `HISTSIZE=999999; HISTFILESIZE=999999; HISTFILE='${box.path(path)}'\n${rc}\n`;
  if (shell === "zsh") {
    const list = 'fc -R; unset HISTFILE; print -s end; for n in ${(onk)history}; do print -rN -- "$history[$n]"; done';
    return (await box.run(["zsh", "-fic", load + list])).stdout.split("\0").slice(0, -1);
  }
  const stdin = "unset HISTFILE; HISTTIMEFORMAT=$'\\036' history\n";
  const { stdout } = await box.run([bash, "--rcfile", box.write(`${box.root}/reader.rc`, load), "-i"], { stdin });
  // deno-lint-ignore no-control-regex
  return `\n${stdout}`.split(/\n *\d+ {2}\x1e/).slice(1, -1);
}

/** An entry of the user's, as the shell writes it. */
export function typedEntry(shell: Shell, command: string, time = 1_700_000_000) {
  return {
    zsh: `: ${time}:0;${command}\n`,
    bash: `#${time}\n${command}\n`,
    fish: `- cmd: ${command}\n  when: ${time}\n`,
  }[
    shell
  ];
}

const PIECES = [
  ...[
    "a",
    "b c",
    " ",
    "\t",
    "\n",
    "\n\n",
    "\\",
    "\\\\",
    "\\\n",
    "\\n",
    "#",
    "\n#12",
    "!",
    "!!",
    "!x",
    "^",
    "%s",
    "$",
    "`",
  ],
  ...[
    "テスト",
    "утро",
    "é",
    "à",
    "😀",
    "\u0083",
    "\u00a0",
    "\r",
    "\x1b[2J",
    "\x01",
    '"',
    "'",
    ";",
    ": 1:0;",
    "\n- cmd: x",
  ],
];

export function awkwardText(random: Random) {
  return random.many(1 + random.below(6), () => random.pick(PIECES)).join("");
}

/** A command that only prints, and differs from all others by `nth`. */
export function awkwardCommand(random: Random, nth: number) {
  const text = awkwardText(random);
  const single = `'${text.replaceAll("'", "'\\''")}'`;
  return random.pick([
    `printf '%s|' ${nth} ${single}`,
    `printf '%s|' ${nth} "${text.replace(/[\\"$`]/g, "\\$&")}"`,
    `cat <<'END'\n${nth}${text}\nEND`,
    `# it's a note\nprintf '%s|' ${nth} ${single}`,
    `#${nth} only a remark`,
    `printf '%s|' ${nth} # a remark`,
    `printf '%s|' ${nth} \\\n  ${single}`,
    `printf '%s|' ${nth} x\\\\`,
    `printf '%s|' ${nth} x\\  `,
    `: ${nth}:0;printf '%s|' ${single}`,
    `for i in 1 2; do\n\n  printf '%s|' ${nth} $i\ndone`,
  ]);
}
