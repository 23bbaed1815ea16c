// The two rules of flushing: Up reaches the user's entries first, and none of them is lost to an agent's.
import { assert, assertEquals, assertMatch, assertStringIncludes } from "@std/assert";
import { flush, recalled, sessionWith, SHELLS, typedEntry, useShell } from "./support/history.ts";
import { BIN, type Sandbox, test, waitFor } from "./support/sandbox.ts";
import { claudeSession } from "./support/sessions.ts";
import { Terminal } from "./support/terminal.ts";

const numbered = (stem: string, count: number) => Array.from({ length: count }, (_, nth) => `${stem}${nth}`);
const typeInto = (box: Sandbox, shell: string, stdin: string) => box.run(["setsid", "-w", shell, "-i"], { stdin });

const PROMPTS = {
  bash: [".bashrc", "PS1='ready> '; shopt -s histappend"],
  zsh: [".zshrc", "PS1='ready> ' HISTFILE=~/.zsh_history HISTSIZE=999 SAVEHIST=999; bindkey -e; setopt share_history"],
  fish: [".config/fish/config.fish", "function fish_prompt; echo -n 'ready> '; end; set fish_autosuggestion_enabled 0"],
};

for (const shell of SHELLS) {
  test(`after a flush, Up in an open and in a new ${shell} gives the user's command, and Ctrl+R the agent's`, async (box) => {
    const path = box.write(useShell(box, shell), typedEntry(shell, "echo yesterday"));
    box.write(PROMPTS[shell][0], PROMPTS[shell][1]);
    box.mkdir(".cache/fish/generated_completions");
    const open = await Terminal.open(box, [shell]);
    await open.shows("ready>");
    await open.enter("echo $HOME");
    await open.shows(`${box.home}\nready>`);
    await flush(box, sessionWith(box, ["git reset --hard"], { time: Date.now() + 5000 }));
    await open.enter("");
    await open.shows(/ready>\s+ready>$/);
    await open.press("Up");
    await open.shows(/ready> echo \$HOME$/);
    await open.press("Up");
    await open.shows(/ready> echo yesterday$/);

    const fresh = await Terminal.open(box, [shell]);
    await fresh.shows("ready>");
    await fresh.press("Up");
    await fresh.shows(/ready> echo \S+$/);
    await fresh.press("C-u", "C-r");
    await fresh.type("reset");
    await fresh.shows("git reset --hard");
    assertEquals(box.read(path).split("git reset").length, 2);
  });
}

test("a full history loses none of the user's lines, also where its size is unknown", async (box) => {
  const mine = numbered("typed ", 500);
  box.write(useShell(box, "bash"), `${mine.join("\n")}\n`);
  await flush(box, sessionWith(box, numbered("deploy ", 200)));
  await typeInto(box, "bash", "true\n");
  assertEquals(await recalled(box, "bash"), [...mine.slice(1), "true"]);

  box.write(".bashrc", `. '${BIN}/xmarks.sh'`);
  await typeInto(box, "bash", "\n");
  assertMatch(await flush(box, sessionWith(box, ["make"])), /^wrote 0 .*\n.*history's size/);
  assertMatch((await box.run(["xmarks", "doctor"])).stdout, /bash_history is full at 500 entries/);
});

test("a bash history that began without times stays so, which keeps its lines apart", async (box) => {
  box.write(useShell(box, "bash"), `one\ntwo\n${typedEntry("bash", "three")}`);
  await flush(box, sessionWith(box, ["make"]));
  assertEquals(await recalled(box, "bash", { rc: "HISTTIMEFORMAT=%s" }), ["make", "one", "two", "three"]);
});

test("the next start moves the entries that 1.0 put at the newest end", async (box) => {
  const path = box.write(useShell(box, "zsh"), typedEntry("zsh", "mine"));
  // Pinned entries lie where 1.0 put all of them.
  await flush(box, sessionWith(box, ["git clean -fd"]), "--all");
  const ledger = (await box.ok(["sh", "-c", "ls .xmarks/history/*.json"])).trim();
  box.write(ledger, box.read(ledger).replace('"pinned":true', '"pinned":false').replace(',"atOldestEnd":true', ""));
  await box.hook(claudeSession(box).payload("SessionStart", { source: "startup" }));
  await waitFor("the move", () => box.read(path).endsWith(";mine\n"));
  assertEquals(box.read(path), `: 1699999999:0;git clean -fd\n${typedEntry("zsh", "mine")}`);
});

test("xmarks's own commands are never flushed", async (box) => {
  useShell(box, "bash");
  const own = [
    "xf -a heron",
    "cd shop && xmarks log write <<'J'\n{}\nJ",
    '"$HOME/.local/bin/xmarks" show a1',
    "ls | xr",
    "bash -lc 'xf heron'",
    "echo a1 | xargs -n 1 xmarks show",
    "timeout -k 1 5 xf heron",
    "if ! xq; then echo; fi",
    "NOTE='a b' sudo -u bob xl>out",
  ];
  const others = ["cat xmarks.ts", "git commit -m 'xl is fast'", "./xlint"];
  assertStringIncludes(await flush(box, sessionWith(box, [...own, ...others]), "--all"), "9 of xmarks itself");
  assertEquals(await recalled(box, "bash"), others);
});

const SIZES: [shell: "bash" | "zsh", rc: string, expected: string][] = [
  ["bash", "alias l=ls\n", "50000 50000"],
  ["bash", "HISTSIZE=1000\nHISTFILESIZE=2000 # as Debian has it\n", "50000 50000"],
  ["bash", "HISTFILESIZE=2000\n", "50000 50000"],
  ["bash", 'alias small="HISTSIZE=500 bash"\n', "50000 50000"],
  ["zsh", "HISTFILE=~/.zsh_history\nHISTSIZE=1000\nSAVEHIST=$HISTSIZE\n", "50000 50000"],
  ["bash", "HISTSIZE=3000\n", "3000 3000"],
  ["bash", "HISTSIZE= HISTFILESIZE=\n", " "],
  ["bash", ". ~/framework\n", "90000 90000"],
  ["zsh", "HISTFILE=~/.zsh_history\nHISTSIZE=1000\nSAVEHIST=1000\n", "50000 50000"],
];

for (const [shell, rc, expected] of SIZES) {
  test(`setup raises only a stock size, and uninstall puts it back: ${shell} ${JSON.stringify(rc)}`, async (box) => {
    useShell(box, shell);
    box.write("framework", "HISTSIZE=90000");
    box.write(`.${shell}rc`, rc);
    await box.ok(["xmarks", "setup", "--yes"]);
    await box.settled();
    assertEquals((await typeInto(box, shell, 'echo "$HISTSIZE ${SAVEHIST-$HISTFILESIZE}"\n')).stdout, `${expected}\n`);
    assertStringIncludes(await box.ok(["xmarks", "setup", "--yes"]), "Nothing to change");
    await box.ok(["xmarks", "uninstall", "--yes"]);
    assertEquals(box.read(`.${shell}rc`), rc);
  });
}

test("uninstall leaves the raised size to a history that has outgrown the stock one", async (box) => {
  const path = useShell(box, "bash");
  assertMatch(await box.ok(["xmarks", "setup", "--yes"]), /raise bash's history/);
  await box.settled();
  box.write(path, `${numbered("typed ", 900).join("\n")}\n`);
  await box.ok(["xmarks", "uninstall", "--yes"]);
  await typeInto(box, "bash", "true\n");
  assert(box.read(path).startsWith("typed 0\n"));
});

test("setup cuts no history whose limit a profile lifts, and uninstall leaves a line that the user edited", async (box) => {
  const path = box.write(useShell(box, "bash"), `${numbered("typed ", 60_000).join("\n")}\n`);
  box.write(".bash_profile", ". ~/.bashrc; HISTSIZE=-1; HISTFILESIZE=-1\n");
  await box.ok(["xmarks", "setup", "--yes"]);
  await box.run(["setsid", "-w", "bash", "-li"], { stdin: "true\n" });
  assert(box.read(path).startsWith("typed 0\n"));

  box.remove(path);
  box.write(".bashrc", "HISTSIZE=-1 # raised by xmarks setup from: HISTSIZE=1000\n");
  await box.ok(["xmarks", "uninstall", "--yes"]);
  assertEquals(box.read(".bashrc"), "HISTSIZE=-1\n");
});

test("nothing is flushed by itself into a bash that rereads and rewrites its file, and doctor says why", async (box) => {
  const path = box.write(useShell(box, "bash"), "mine\n");
  box.write(".bashrc", `PROMPT_COMMAND='history -n; history -w; history -c; history -r'; . '${BIN}/xmarks.sh'`);
  await typeInto(box, "bash", "\n");
  await box.hook(sessionWith(box, ["make"]).payload("SessionEnd"), { env: { XMARKS_AUTOSUMMARY: "first" } });
  await box.settled();
  assertEquals(box.read(path), "mine\n");
  assertStringIncludes((await box.run(["xmarks", "doctor"])).stdout, "use `history -a` instead");
});

test("an empty bash history gets times only if bash writes them too", async (box) => {
  const path = useShell(box, "bash");
  box.write(".bashrc", `. '${BIN}/xmarks.sh'`);
  await typeInto(box, "bash", "\n");
  await flush(box, sessionWith(box, ["make"]));
  assertEquals(box.read(path), "make\n");
});
