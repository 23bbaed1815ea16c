import { assert, assertEquals, assertMatch, assertStringIncludes } from "@std/assert";
import { BIN, OLD_TOOLS, type Sandbox, test, toLines } from "./support/sandbox.ts";
import { claudeSession, codexSession } from "./support/sessions.ts";
import { Terminal } from "./support/terminal.ts";

const HOSTILE = 'it\'s $(touch ~/pwned) `touch ~/pwned` "a\\b"\n\x1b[1m*';

function fakeAgents(box: Sandbox) {
  const report = 'printf "%s|" "$PWD" "${CLAUDE_CONFIG_DIR-unset}" "${CODEX_HOME-unset}" "$@"';
  box.fake("claude", `${report}; exit 7`);
  box.fake("codex", report);
}

for (const [name, shell] of Object.entries({ bash: "bash", "bash 4.4": `${OLD_TOOLS}/bash`, zsh: "zsh" })) {
  test(`${name}: xg resumes in the directory and account, with the agent's flags and exit code`, async (box) => {
    fakeAgents(box);
    const session = claudeSession(box, { dir: HOSTILE, id: "abc123'$(touch pwned)" }).prompt("hi");
    const env = { CLAUDE_CONFIG_DIR: box.mkdir(".claude-other") };
    const script = 'xg abc123 -- --model "a b" || printf "%s|" $? "$PWD" "$CLAUDE_CONFIG_DIR"';
    const { stdout, stderr } = await box.shell(shell, script, { env });
    const agent = `${session.dir}|unset|unset|--resume|${session.id}|--model|a b|`;
    assertEquals([stdout, stderr], [`${agent}7|${session.dir}|${env.CLAUDE_CONFIG_DIR}|`, ""]);
    const printed = await box.shell(shell, 'eval "$(xmarks go --print abc123 -- --model "a b")"');
    assertEquals([printed.stdout, box.exists("pwned")], [agent, false]);
  });

  test(`${name}: xg says what is gone, and changes directory where it can`, async (box) => {
    const rows = [{ session_id: "aaaaaa1", dir: box.mkdir("kept") }, { session_id: "bbbbbb1", dir: box.path("lost") }];
    box.write(".xmarks/sessions.jsonl", toLines(rows));
    const noTranscript = await box.shell(shell, "xg aaaaaa || echo $? $PWD");
    assertEquals(noTranscript.stdout, `1 ${box.path("kept")}\n`);
    assertMatch(noTranscript.stderr, /transcript .* gone/);
    const noDir = await box.shell(shell, "xg bbbbbb || echo $? $PWD");
    assertEquals(noDir.stdout, `1 ${box.home}\n`);
    assertMatch(noDir.stderr, /directory .* gone.*lost/);
  });

  test(`${name}: sourcing starts no process, and the functions work from a deleted directory`, async (box) => {
    const session = claudeSession(box).prompt("only account");
    // The count of a process's children's page faults stays zero until it has had a child.
    const childFaults = 'read -r stat </proc/$$/stat; set -- $(echo "$stat"); echo "${11}"';
    assertEquals((await box.shell(shell, childFaults)).stdout, "0\n");
    const gone = await box.shell(shell, "mkdir gone; cd gone; rmdir ../gone; xf account; xl --here || true", {
      env: { PATH: "/usr/bin:/bin:" + box.env.PATH.replace(`${BIN}:`, "") },
    });
    assertStringIncludes(gone.stdout, session.hash);
    assertEquals(gone.stderr, "xl: the current directory no longer exists; cd to another one\n");
  });

  test(`${name}: the functions survive a snapshot without variables, PATH or _helpers`, async (box) => {
    const session = claudeSession(box).prompt("snap");
    const dump = shell === "zsh"
      ? "typeset -f -m '[^_]*' '__*'"
      : "declare -f $(compgen -A function | grep -v '^_[^_]')";
    box.write("snapshot", (await box.shell(shell, dump)).stdout);
    const env = { CLAUDE_CODE_SESSION_ID: session.id, PATH: box.env.PATH.replace(`${BIN}:`, "") };
    assertMatch(await box.ok([shell, "-c", ". ./snapshot; xs from snapshot; xq"], { env }), /\(from snapshot\)/);
  });
}

test("the xg wrapper becomes the agent, and each account gets its variable", async (box) => {
  fakeAgents(box);
  const work = claudeSession(box, { home: ".claude-work" }).prompt("a");
  const { code, stdout } = await box.run(["xg", work.hash]);
  assertEquals([code, stdout], [7, `${work.dir}|${box.path(".claude-work")}|unset|--resume|${work.id}|`]);
  const codex = codexSession(box).prompt("b");
  assertEquals(
    await box.ok(["xmarks", "go", codex.hash]),
    `${codex.dir}|unset|${box.path(".codex")}|resume|${codex.id}|`,
  );

  const explicit = claudeSession(box).prompt("c");
  await box.hook(explicit.payload("UserPromptSubmit", { prompt: "c" }), {
    env: { CLAUDE_CONFIG_DIR: box.path(".claude") },
  });
  assertStringIncludes((await box.run(["xg", explicit.hash])).stdout, `|${box.path(".claude")}|`);

  box.copyFixture("codex/home-cold", ".codex");
  const archived = ".codex/archived_sessions/rollout-2027-01-02T12-50-52-01a2d673-f26b-7c73-a608-67122c70f72e.jsonl";
  box.write(archived, box.read(archived).replaceAll("/home/dev/web", codex.dir));
  assertMatch(await box.ok(["xg", "70f72e"]), /\|unarchive\|01a2d673.*\|resume\|01a2d673/);
  assertEquals((await box.run(["xg", "ffff99"])).code, 1);
});

function threeSessions(box: Sandbox) {
  for (const [nth, id] of ["c00000", "a11111", "b22222"].entries()) {
    claudeSession(box, { id, time: Date.now() - (9 - nth) * 60_000 }).prompt(`title: ${nth} ${HOSTILE}`);
  }
  claudeSession(box, { id: "$(id)x" }).prompt("never offered");
}

test("bash completes commands, flags, values and hashes, newest first", async (box) => {
  threeSessions(box);
  const terminal = await Terminal.open(box, [
    "bash",
    "--rcfile",
    box.write("rc", `set -u; PS1='> '; . ${BIN}/xmarks.sh`),
    "-i",
  ]);
  await terminal.shows(">");
  for (
    const [typed, completed] of [["xmarks rei", "reindex"], ["xl --rev", "--reverse"], ["xf --agent=cla", "=claude"], [
      "xd a",
      "a11111",
    ]]
  ) {
    await terminal.type(typed);
    await terminal.press("Tab");
    await terminal.shows(completed);
    await terminal.press("C-u");
  }
  await terminal.type("xg ");
  await terminal.press("Tab", "Tab");
  await terminal.shows(/^b22222 +a11111 +c00000$/m);
});

for (const order of ["before", "after"]) {
  test(`zsh completes hashes with their titles, sourced ${order} compinit`, async (box) => {
    threeSessions(box);
    const lines = [`. ${BIN}/xmarks.sh`, "autoload -U compinit; compinit -u -D"];
    box.write(".zshrc", ["set -u; PS1='> '", ...order === "before" ? lines : lines.reverse()].join("\n"));
    const terminal = await Terminal.open(box, ["zsh", "-d", "-i"]);
    await terminal.shows(">");
    await terminal.type("xs ");
    await terminal.press("Tab");
    await terminal.shows(/b22222 +-- title: 2 it's \$\(touch.*\na11111 +-- title: 1.*\nc00000 +-- title: 0/);
    await terminal.press("C-u");
    await terminal.type("xmarks list --rev");
    await terminal.press("Tab");
    await terminal.shows("--reverse");
    assert(!box.exists("pwned"));
  });
}

test("completion sees a session that was made a moment ago", async (box) => {
  const hashes = async () => (await box.ok(["xmarks", "complete", "--", "xg", ""])).match(/^\w+/gm);
  const first = claudeSession(box).prompt("one");
  assertEquals(await hashes(), [first.hash]);
  const second = claudeSession(box, { time: first.time }).raw({ type: "mode" });
  assertEquals(await hashes(), [first.hash]);
  second.prompt("two");
  assertEquals(await hashes(), [second.hash, first.hash]);
  first.reply("later").prompt("three");
  assertEquals(await hashes(), [first.hash, second.hash]);
});

test("completion shows the title that xl does", async (box) => {
  const { hash } = claudeSession(box).prompt("the prompt").raw({ type: "ai-title", aiTitle: "The title" });
  const offer = (env = {}) => box.ok(["xmarks", "complete", "--", "xg", hash[0]], { env });
  assertEquals(await offer(), `${hash}\tThe title\n`);
  assertEquals(await offer({ XMARKS_AUTOSUMMARY: "first" }), `${hash}\tthe prompt\n`);
  await box.ok(["xs", hash, "my\nnote"]);
  assertEquals(await offer(), `${hash}\tmy note\n`);
});
