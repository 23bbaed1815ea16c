import { assert, assertEquals, assertMatch, assertStringIncludes } from "@std/assert";
import { BIN, type Sandbox, test, TOOLS } from "./support/sandbox.ts";
import { claudeSession, codexSession } from "./support/sessions.ts";

const SETTINGS = ".claude/settings.json";
const SETUP = ["xmarks", "setup", "--yes"];
const UNINSTALL = ["xmarks", "uninstall", "--yes"];
const THEIRS = { matcher: "Bash", hooks: [{ type: "command", command: "notify-me" }] };

function commandsIn(box: Sandbox, path: string) {
  const { hooks } = JSON.parse(box.read(path).trim());
  return Object.entries<{ hooks: { command: string }[] }[]>(hooks)
    .flatMap(([event, entries]) => entries.flatMap((entry) => entry.hooks.map(({ command }) => `${event} ${command}`)));
}

const hookOf = (agent: string) => `[ ! -x ${BIN}/xmarks-hook ] || exec ${BIN}/xmarks-hook ${agent}`;
const OURS = ["SessionStart", "UserPromptSubmit", "PostToolUse", "PostToolUseFailure", "SessionEnd"]
  .map((event) => `${event} ${hookOf("claude")}`);

test("setup registers every account and says what it costs; uninstall takes it all back", async (box) => {
  for (const home of [".claude", ".claude-work/projects", ".codex"]) box.mkdir(home);
  box.env.SHELL = "/bin/zsh";
  box.write(".zshrc", "alias l=ls\n");
  const said = await box.ok(SETUP);
  for (const text of ["spends a little", "shell history", "archive", "trust"]) assertStringIncludes(said, text);
  assertEquals(commandsIn(box, SETTINGS), OURS);
  assertEquals(commandsIn(box, ".claude-work/settings.json"), OURS);
  assert(commandsIn(box, ".codex/hooks.json").includes(`SessionEnd ${hookOf("codex")}`));
  assertEquals(JSON.parse(box.read(SETTINGS)).hooks.PostToolUse[0].hooks[0].async, true);
  assertEquals(await box.ok(["zsh", "-c", ". ~/.zshrc; whence -w xg"]), "xg: function\n");
  assertStringIncludes(await box.ok(SETUP), "Nothing to change");

  box.write(".xmarks/sessions.jsonl", '{"session_id":"a"}\n');
  await box.ok(UNINSTALL);
  assertEquals(box.read(".zshrc"), "alias l=ls\n");
  assertEquals(await box.ok(["find", ".claude", ".claude-work", ".codex", "-type", "f"]), "");
  assertEquals(box.rows().length, 1);
});

const STYLES = {
  "two spaces": JSON.stringify({ model: "x", hooks: { PostToolUse: [THEIRS] } }, null, 2) + "\n",
  "tabs, no final newline": JSON.stringify({ hooks: { Stop: [THEIRS] }, z: [] }, null, "\t"),
  "BOM and CRLF": "\ufeff" + JSON.stringify({ env: { A: "é" } }, null, 4).replaceAll("\n", "\r\n") + "\r\n",
  "one line": '{"a":1.0,"big":12345678901234567890,"2":"\\u00e9"}',
  "by hand": '{\n\n   "permissions": {"allow": ["Bash", "a \\"hooks\\": {"]},\n   "x": 1\n}\n\n',
};
for (const [style, original] of Object.entries(STYLES)) {
  test(`settings written with ${style} keep their form, mode, symlink and first backup`, async (box) => {
    const target = box.write("dotfiles/claude.json", original, { mode: 0o640 });
    Deno.symlinkSync(target, `${box.mkdir(".claude")}/settings.json`);
    const bytes = (path: string) => Deno.readFileSync(box.path(path));
    const before = bytes(SETTINGS);
    await box.ok(SETUP);
    assertEquals(commandsIn(box, SETTINGS).filter((hook) => !hook.includes("notify-me")).sort(), OURS.toSorted());
    assertEquals(/[^\r]\n/.test(box.read(SETTINGS)), /[^\r]\n/.test(original));
    const indent = /\n+([ \t]+)"/.exec(original)?.[1];
    if (indent) assertStringIncludes(box.read(SETTINGS), `\n${indent.repeat(2)}"SessionEnd"`);
    const written = Deno.statSync(target);
    await box.ok(SETUP);
    assertEquals(Deno.statSync(target).ino, written.ino);
    await box.ok(UNINSTALL);
    assertEquals([bytes(SETTINGS), bytes(`${SETTINGS}.bak`)], [before, before]);
    assertEquals([Deno.lstatSync(box.path(SETTINGS)).isSymlink, Deno.statSync(target).mode! & 0o777], [true, 0o640]);
  });
}

test("the earlier hooks are replaced, and others beside them stay", async (box) => {
  box.copyFixture("legacy/xmarks-sessions/.claude", ".claude");
  const settings = JSON.parse(box.read(SETTINGS));
  settings.hooks.SessionEnd[0].hooks.push({ type: "command", command: "say bye && /x/xmarks-hook" });
  settings.hooks.SessionEnd.push({ hooks: [{ type: "command", command: "/old place/agentmarks-sessionend" }] });
  box.write(SETTINGS, JSON.stringify(settings));
  await box.ok([...SETUP, "--hooks-only"]);
  assertEquals(commandsIn(box, SETTINGS).sort(), [...OURS, "SessionEnd say bye && /x/xmarks-hook"].sort());
});

test("a file that cannot be understood is named and left alone, and the rest is set up", async (box) => {
  box.mkdir(".codex");
  const cases = {
    '{"a": ': /not valid JSON/,
    '{ // mine\n"a": 1,}': /Claude Code is ignoring/,
    '{"hooks":[]}': /"hooks"/,
  };
  for (const [text, cause] of Object.entries(cases)) {
    box.write(SETTINGS, text);
    const { code, stderr } = await box.run(SETUP);
    assertEquals([code, box.read(SETTINGS)], [1, text]);
    assertStringIncludes(stderr, "~/.claude/settings.json");
    assertMatch(stderr, cause);
  }
  assert(box.exists(".codex/hooks.json"));
});

test("without a yes, and with --dry-run, nothing is written", async (box) => {
  box.mkdir(".claude");
  assertStringIncludes(await box.ok(["xmarks", "setup", "--dry-run"]), "register the Claude Code hooks");
  assertEquals((await box.run(["xmarks", "setup"], { stdin: "n\n" })).code, 1);
  assertEquals(await box.ok(["find", ".", "-type", "f"]), "");
  await box.ok(["xmarks", "setup"], { stdin: "y\n" });
  assert(box.exists(SETTINGS));
});

test("an rc file in another encoding, or off PATH, still ends up working", async (box) => {
  const original = new Uint8Array([0x23, 0x20, 0xe9]);
  box.write(".bashrc", original);
  const options = { env: { SHELL: "/bin/bash", PATH: "/usr/bin:/bin" } };
  await box.ok([`${BIN}/xmarks`, "setup", "-y"], options);
  assertEquals(Deno.readFileSync(box.path(".bashrc")).subarray(0, 4), new Uint8Array([...original, 10]));
  assertEquals(await box.ok(["bash", "-c", ". ~/.bashrc; type -t xg; type -P xs"], options), `function\n${BIN}/xs\n`);
  assertStringIncludes(await box.ok(SETUP, { env: { SHELL: "/bin/bash" } }), "Nothing to change");
});

test("doctor names each problem with its fix, and passes after setup", async (box) => {
  box.copyFixture("claude/projects", ".claude/projects");
  box.env.SHELL = "/bin/bash";
  const before = await box.run(["xmarks", "doctor"]);
  assertEquals(before.code, 1);
  assertMatch(before.stdout, /~\/\.claude: 8 sessions; hooks not registered[^]*\.bashrc[^]*fix: run xmarks setup/);
  await box.ok(SETUP);
  assertMatch(await box.ok(["xmarks", "doctor"]), /never fired[^]*On disk: index \d+ kB[^]*Nothing is broken/);

  box.write(".config/xmarks/config.jsonc", '{"keep": "most"}');
  box.write(".xmarks/hook.log", `${new Date().toISOString()} summary: credit is too low\n`);
  const after = await box.run(["xmarks", "doctor"]);
  assertEquals(after.code, 1);
  assertMatch(after.stdout, /summary failed 1 time.*credit is too low[^]*config\.jsonc: "keep" must be/);
});

test("uninstall reaches an account that only a variable named during setup", async (box) => {
  const env = { CLAUDE_CONFIG_DIR: box.mkdir("account") };
  box.mkdir(".codex");
  await box.ok(SETUP, { env });
  assertEquals(commandsIn(box, "account/settings.json"), OURS);
  await box.ok(UNINSTALL, { env: { CODEX_HOME: box.mkdir("other"), XMARKS_CONFIG_DIRS: box.mkdir("third") } });
  assertEquals(await box.ok(["find", "account", ".codex", "-type", "f"]), "");
});

test("a skills folder that two agents share keeps the skills", async (box) => {
  box.mkdir(".claude");
  Deno.symlinkSync("../.claude/skills", `${box.mkdir(".cursor")}/skills`);
  await box.ok(SETUP);
  assertStringIncludes(await box.ok(SETUP), "Nothing to change");
  assert(box.exists(".cursor/skills/xmarks-log/SKILL.md"));
});

test("setup says when it replaces a hook command that set a variable", async (box) => {
  const hooks = [{ type: "command", command: "XMARKS_AUTOSUMMARY=first /old/xmarks-sessionend" }];
  box.write(SETTINGS, JSON.stringify({ hooks: { SessionEnd: [{ hooks }] } }));
  const said = await box.ok([...SETUP, "--hooks-only"]);
  assertStringIncludes(said, "without their XMARKS_AUTOSUMMARY");
  assert(!said.includes("starts now"));
});

test("doctor checks an account that only a row names", async (box) => {
  box.write(".xmarks/sessions.jsonl", `${JSON.stringify({ session_id: "a", home: box.mkdir("account") })}\n`);
  assertStringIncludes((await box.run(["xmarks", "doctor"])).stdout, "~/account: 1 session; hooks not registered");
});

test("setup edits the rc file that zsh reads, even where ZDOTDIR is not exported", async (box) => {
  box.env.SHELL = `${TOOLS}/zsh`;
  box.write(".zshenv", "ZDOTDIR=$HOME/.config/zsh\n");
  box.write(".config/zsh/.zshrc", "# mine\n");
  await box.ok(SETUP);
  assertEquals([box.exists(".zshrc"), (await box.run(["zsh", "-dic", "whence -w xg"])).stdout], [
    false,
    "xg: function\n",
  ]);
});

test("setup does not advise handoff logs if they are on in every repository", async (box) => {
  await box.ok(["xmarks", "log", "init", "--global"]);
  assertEquals((await box.ok(SETUP)).match(/Next:|log init/g), ["Next:"]);
  const said = await box.ok(UNINSTALL, { env: { XMARKS_REMOVES_PROGRAMS: "1" } });
  assertStringIncludes(said.replace(/\s+/g, " "), "install xmarks again, then xmarks log init --global --remove");
});

test("setup mentions handoff logs, and uninstall names what it leaves with commands that remove it", async (box) => {
  const session = claudeSession(box).prompt("work");
  box.write(SETTINGS, "{}\n");
  box.write(".config/xmarks/config.jsonc", "{}");
  assertStringIncludes(await box.ok(SETUP), "xmarks log init");
  await box.hook(session.payload("PostToolUse", { tool_name: "Bash", tool_input: { command: "make" } }));
  await box.ok(["xs", session.hash]);
  await box.settled();
  const said = await box.ok(UNINSTALL);
  assertStringIncludes(said, "make uninstall");
  for (const [removal] of said.matchAll(/rm -r .*/g)) await box.ok(["sh", "-c", removal]);
  assertEquals((await box.ok(["find", box.home, "-type", "f"])).split("\n").sort(), [
    "",
    session.path,
    box.path(SETTINGS),
  ]);
});

test("doctor asks for Codex's trust again once its hooks have changed", async (box) => {
  const session = codexSession(box).prompt("hello");
  await box.ok([...SETUP, "--hooks-only"]);
  await box.hook(session.payload("UserPromptSubmit", { prompt: "hello" }), { agent: "codex" });
  const doctor = async () => (await box.run(["xmarks", "doctor"])).stdout;
  assertStringIncludes(await doctor(), "last fired");
  box.write(".codex/hooks.json", box.read(".codex/hooks.json").replace('"timeout": 3', '"timeout": 2'));
  await box.ok([...SETUP, "--hooks-only"]);
  assertMatch(await doctor(), /not fired since they changed[^]*after you trust them/);
});
