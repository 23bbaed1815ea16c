import { assert, assertEquals, assertMatch } from "@std/assert";
import { configure, flush, recalled, sessionWith, type Shell, useShell } from "./support/history.ts";
import { BIN, OLD_TOOLS, ROOT, type Sandbox, test, waitFor } from "./support/sandbox.ts";
import { Terminal } from "./support/terminal.ts";

const SOURCE = `. '${BIN}/xmarks.sh'`;
const SIZES = "HISTSIZE=99999 HISTFILESIZE=99999 SAVEHIST=99999";

function typeInto(box: Sandbox, shell: string, stdin: string) {
  return box.run(["setsid", "-w", shell, "-i"], { stdin });
}

const SETUPS: [Shell, string][] = [
  ["bash", ""],
  ["bash", "shopt -s histappend; HISTTIMEFORMAT=%s; PROMPT_COMMAND='history -a'"],
  ["zsh", "setopt inc_append_history"],
  ["zsh", "setopt share_history hist_fcntl_lock"],
  ["fish", ""],
];

for (const [shell, options] of SETUPS) {
  test(`no typed command is lost while flushes rewrite the file: ${shell} ${options}`, async (box) => {
    const path = useShell(box, shell);
    box.write(`.${shell}rc`, `${SIZES}; HISTFILE='${path}'; ${options}`);
    box.write(".config/fish/config.fish", "function fish_prompt; echo -n 'ready> '; end");
    box.mkdir(".local/share/fish/generated_completions");
    box.mkdir(".cache/fish/generated_completions");
    const typed: string[] = [];
    let isFlushing = true;
    const typist = async (name: string) => {
      for (let visit = 0; isFlushing; visit++) {
        const commands = Array.from({ length: 12 }, (_, nth) => `true ${name}-${visit}-${nth}`);
        typed.push(...commands);
        if (shell !== "fish") await typeInto(box, shell, `${commands.join("\n")}\n`);
        else {
          const terminal = await Terminal.open(box, ["sh", "-c", "fish; echo left; exec cat"]);
          await terminal.shows("ready>");
          await terminal.enter([...commands, "exit"].join("\r"));
          await terminal.shows("left");
        }
      }
    };
    // Under HIST_FCNTL_LOCK, two zsh that exit at this rate lose each other's commands even when nothing flushes.
    const typists = (options.includes("fcntl") ? ["a"] : ["a", "b"]).map(typist);
    try {
      for (let round = 0; round < 8; round++) {
        const commands = Array.from({ length: 260 + (typed.length >> 2) }, (_, nth) => `make ${round}-${nth}`);
        const report = await flush(box, sessionWith(box, commands, { time: Date.now() - (20 - round) * 86_400_000 }));
        assertMatch(report, round === 0 ? /^wrote [1-9]/ : /^wrote [1-9][^]*removed/);
      }
    } finally {
      isFlushing = false;
      await Promise.all(typists);
    }
    // fish dates quick commands into the future, and hides them until then.
    const entries = shell === "fish" ? box.read(path).match(/(?<=^- cmd: ).*/gm)! : await recalled(box, shell);
    const kept = new Set(entries);
    assertEquals(typed.filter((command) => !kept.has(command)), []);
    assert(entries.some((entry) => entry.startsWith("make 7-")));
  });
}

for (const shell of ["bash", "zsh"] as const) {
  test(`a flush finds the HISTFILE that ${shell} sets after sourcing`, async (box) => {
    useShell(box, shell);
    box.write(`.${shell}rc`, `set -u; ${SOURCE}; ${SOURCE}; HISTFILE=~/'my: history'`);
    const session = sessionWith(box, ["make"]);
    const { stdout } = await typeInto(
      box,
      shell,
      `xmarks flush ${session.hash}\nunset HISTFILE\nxmarks flush ${session.hash} 2>&1\n`,
    );
    assertMatch(stdout, /wrote 1 command to ~\/my: history[^]*saves no history/);
    assertMatch(await flush(box, session.bash("from an editor's agent")), /wrote 1 command to ~\/my: history/);
    assertEquals(Deno.statSync(box.path(`.xmarks/history/${shell}`)).mode! & 0o777, 0o600);
  });
}

test("a prompt does not take the place that ~/.agentmarks is upgraded to", async (box) => {
  box.mkdir(".agentmarks");
  box.write(".bashrc", SOURCE);
  await typeInto(box, "bash", "true\n");
  assert(!box.exists(".xmarks"));
});

test("bash's prompt still sees the last status, also in a shell that only inherits PROMPT_COMMAND", async (box) => {
  box.write(".bashrc", `export PROMPT_COMMAND=; ${SOURCE}; PROMPT_COMMAND+='; echo "status $?"'`);
  const { stdout, stderr } = await typeInto(box, "bash", "(exit 7)\nbash --norc -i </dev/null\n");
  assertMatch(stdout, /status 7/);
  assert(!stderr.includes("not found"), stderr);
});

const KEY_SETUPS = [
  ["bash", "bash", ""],
  ["bash", `${OLD_TOOLS}/bash`, `PATH=${OLD_TOOLS}:$PATH`],
  ["zsh", "zsh", "bindkey -e; autoload compinit; compinit -uD"],
  ["zsh", "zsh", "bindkey -v"],
];

for (const [shell, program, rc] of KEY_SETUPS) {
  test(`Ctrl+X Ctrl+R puts a command on the line without running it: ${program.replace(ROOT, "")} ${rc.slice(0, 10)}`, async (box) => {
    box.write(`.${shell}rc`, `PS1='ready> '; ${SOURCE}; ${rc}`);
    const session = sessionWith(box, ["make"]).open();
    const terminal = await Terminal.open(box, [program]);
    await terminal.shows("ready>");
    session.bash(`# it's new\necho "gcloud!é" >ran`);
    await terminal.type("gcloud");
    await terminal.press("C-x", "C-r");
    await terminal.shows(/ 1\/2/);
    await terminal.press("Enter");
    await terminal.shows(/ready> eval .*>ran'$/);
    assert(!box.exists("ran"));
    await terminal.enter("; echo more >>ran");
    await waitFor("the command", () => box.exists("ran") && box.read("ran") === "gcloud!é\nmore\n");

    await terminal.type("echo kept");
    await terminal.press("C-x", "C-r");
    await terminal.shows(/ 0\/2/);
    await terminal.press("C-c");
    await terminal.shows(/ready> echo kept$/);
  });
}

test("the key is left alone when the user has bound it", async (box) => {
  box.write(".bashrc", `${SOURCE}; bind '"\\C-x\\C-r": "mine"'`);
  box.write(".zshrc", `${SOURCE}; bindkey -e; bindkey '^X^R' yank`);
  assertEquals((await typeInto(box, "bash", "bind -s; bind -X\n")).stdout, '"\\C-x\\C-r": "mine"\n');
  const terminal = await Terminal.open(box, ["zsh"]);
  await terminal.enter("bindkey '^X^R'");
  await terminal.shows('"^X^R" yank');
});

async function findings(box: Sandbox, shell?: Shell) {
  if (shell) await typeInto(box, shell, "\n");
  return (await box.run(["xmarks", "doctor"])).stdout.replace(/\s+/g, " ");
}

test("doctor reports shell options that overwrite entries, and agent-history", async (box) => {
  useShell(box, "zsh");
  box.write("options", "unsetopt append_history");
  box.write(".zshrc", `HISTFILE=~/.zsh_history; ${SOURCE}; . ~/options`);
  assertMatch(await findings(box, "zsh"), /NO_APPEND_HISTORY/);
  box.write("options", "");
  assert(!/overwrites|agent-history/.test(await findings(box, "zsh")));
  box.append(".zshrc", "\nprecmd() { fc -W }\n");
  assertMatch(await findings(box), /fc -W/);

  useShell(box, "bash");
  box.write(".bashrc", "PROMPT_COMMAND='history -w'\n");
  box.write(".claude/settings.json", JSON.stringify({ enabledPlugins: { "agent-history@loresuso-plugins": true } }));
  assertMatch(await findings(box), /claude plugin uninstall agent-history@loresuso-plugins.*history -w/);
  configure(box, { flush: "off" });
  assert(!(await findings(box)).includes("history -w"));
});
