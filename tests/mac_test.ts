// What differs on a Mac, tried with stand-ins.
import { assertEquals, assertStringIncludes } from "@std/assert";
import { resumed } from "./agents/support.ts";
import { BIN, test } from "./support/sandbox.ts";
import { claudeSession } from "./support/sessions.ts";
import { Terminal } from "./support/terminal.ts";

test("Terminal's shared history file counts only while the window has a file of its own", async (box) => {
  const env = { SHELL_SESSION_HISTFILE_SHARED: "/shared", SHELL_SESSION_HISTFILE_NEW: "/window" };
  for (const [shell, variable] of [["bash", "XMARKS_BASH_HISTORY"], ["zsh", "XMARKS_ZSH_HISTORY"]]) {
    for (const [file, expected] of [["/window", "/shared"], ["/mine", "/mine"]]) {
      const script = `HISTFILE=${file}; . ${BIN}/xmarks.sh; unset HISTFILE; echo "\${${variable}##*:}"`;
      const { stdout } = await box.run([shell, shell === "zsh" ? "-f" : "--norc", "-ic", script], { env });
      assertEquals(stdout, `${expected}\n`);
    }
  }
});

test("a zsh that never runs compinit completes too", async (box) => {
  for (const id of ["a11111", "a22222"]) claudeSession(box, { id }).prompt(`title of ${id}`);
  box.mkdir("some-folder");
  box.write(".zshrc", `set -u; PS1='> '; . ${BIN}/xmarks.sh`);
  const terminal = await Terminal.open(box, ["zsh", "-d", "-i"]);
  await terminal.shows(">");
  const completions = [
    ["xmarks rei", "> xmarks reindex"],
    ["xf --agent=cla", "> xf --agent=claude"],
    ["xl --dir some-", "> xl --dir some-folder/"],
    ["xg a2", "> xg a22222"],
    ["xs a", "a11111  -- title of a11111"],
  ];
  for (const [typed, completed] of completions) {
    await terminal.type(typed);
    await terminal.press("Tab");
    await terminal.shows(completed);
    await terminal.press("C-u");
  }
});

test("a bash without compopt, which does not split words at =, completes values and folders", async (box) => {
  box.mkdir("some folder");
  const offers = async (...words: string[]) => {
    const script = `enable -n compopt; . ${BIN}/xmarks.sh; COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
      __xmarks_complete_bash "$1" "\${COMP_WORDS[COMP_CWORD]#*=}"; printf '%s\\n' "\${COMPREPLY[@]}"`;
    return await box.ok(["bash", "-c", script, "bash", ...words]);
  };
  assertEquals(await offers("xl", "--agent=cla"), "claude\n");
  assertEquals(await offers("xl", "--dir", "some"), "some folder\n");
  assertEquals(await offers("xl", "--dir=some"), "some folder\n");
});

test("a directory is the same in either Unicode form", async (box) => {
  const session = claudeSession(box, { dir: "caf\u00e9" }).prompt("hello");
  const asFinderNamesIt = box.mkdir("cafe\u0301");
  assertEquals((await box.json(["xl", "--here"], { cwd: asFinderNamesIt })).length, 1);
  assertEquals((await box.json(["xl", "--dir", asFinderNamesIt])).length, 1);
  assertStringIncludes(await box.ok(["xs", "a note"], { cwd: asFinderNamesIt }), session.hash);
});

test("a session resumes with the exact text of CLAUDE_CONFIG_DIR, which names its Keychain entry", async (box) => {
  box.mkdir(".claude");
  Deno.symlinkSync(box.mkdir(".claude-work"), box.path("link"));
  const cases = [[".claude", undefined], [".claude", box.path(".claude")], [".claude-work", `${box.path("link")}/`]];
  for (const [home, text] of cases) {
    const session = claudeSession(box, { home }).prompt("hello");
    await box.hook(session.payload("UserPromptSubmit", { prompt: "hello" }), { env: { CLAUDE_CONFIG_DIR: text } });
    assertEquals((await resumed(box, "claude", "CLAUDE_CONFIG_DIR", session.hash))[1], text ?? "unset");
  }
});

test("a session of gemini --sandbox is listed, and resumes in the sandbox", async (box) => {
  box.copyFixture("gemini/home/.gemini", ".cache/.gemini");
  const [{ hash, session_id, account }] = await box.json(["xl", "-a"]);
  box.fake("gemini", 'echo "${GEMINI_CLI_HOME-unset} $*"');
  const { stdout } = await box.run(["xg", hash, "--dir", box.home], { env: { GEMINI_CLI_HOME: box.mkdir("other") } });
  assertEquals([account, stdout], ["sandbox", `unset --sandbox --resume ${session_id}\n`]);
});
