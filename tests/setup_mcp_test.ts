import { assert, assertEquals, assertMatch, assertStringIncludes } from "@std/assert";
import { delay } from "@std/async";
import { parse as parseToml } from "@std/toml/parse";
import { BIN, type Sandbox, test, waitFor } from "./support/sandbox.ts";

const SETUP = ["xmarks", "setup", "--yes"];
const UNINSTALL = ["xmarks", "uninstall", "--yes"];
const TOML = ".codex/config.toml";
const OPENCODE = ".config/opencode/opencode.jsonc";
const PROGRAM = `${BIN}/xmarks`;

const codexServers = (box: Sandbox, path = TOML) => parseToml(`${box.read(path).trim()}\n`).mcp_servers;
const bytesOf = (box: Sandbox, path: string) => Deno.readFileSync(box.path(path));

test("every agent and account gets the server once, and uninstall leaves no file", async (box) => {
  const files = {
    ".claude.json": "mcp --agent claude",
    ".claude-work/.claude.json": "mcp --agent claude",
    ".gemini/settings.json": "mcp --agent gemini",
    ".gemini/config/mcp_config.json": "mcp --agent antigravity",
    ".copilot/mcp-config.json": "mcp --agent copilot",
    ".cursor/mcp.json": "mcp --agent cursor",
  };
  const homes = [".claude", ".claude-work/projects", ".codex", ".codex-work/sessions", ".gemini/antigravity-cli"];
  for (const home of [...homes, ".copilot", ".cursor", ".local/share/opencode"]) box.mkdir(home);
  await box.ok(SETUP);
  for (const [path, expected] of Object.entries(files)) {
    const { command, args } = JSON.parse(box.read(path)).mcpServers.xmarks;
    assertEquals([command, args.join(" ")], [PROGRAM, expected]);
  }
  const { mcp } = JSON.parse(box.read(".config/opencode/opencode.json"));
  assertEquals(mcp, { xmarks: { type: "local", command: [PROGRAM, "mcp", "--agent", "opencode"] } });
  const { args, env_vars } = codexServers(box, ".codex-work/config.toml").xmarks;
  assertEquals(args, ["mcp", "--agent", "codex", "--home", box.path(".codex-work")]);
  assert(["CODEX_HOME", "XDG_CACHE_HOME", "XMARKS_SESSIONS"].every((name) => env_vars.includes(name)));
  assertStringIncludes(await box.ok(SETUP), "Nothing to change");
  assertEquals((await box.run(["xmarks", "doctor"])).stdout.match(/recall registered/g)?.length, 9);
  await box.settled();
  await box.ok(UNINSTALL);
  assertEquals(await box.ok(["find", ".", "-type", "f", "!", "-path", "./.xmarks/*", "!", "-path", "./.cache/*"]), "");
});

const ORIGINALS: [path: string, text: string][] = [
  [TOML, '\ufeff# mine\r\nmodel = "x"\r\n\r\n[mcp_servers.db]\r\ncommand = "db" # é\r\n'],
  [TOML, 'notes = """\n[mcp_servers.xmarks]\ncommand = "xmarks"\n"""\nlist = [\n["a"],\n]\n\n\n# no final newline'],
  [TOML, "mcp_servers.db.command = \"db\"\n[[skills.config]]\npath = 'C:\\a'\n"],
  [TOML, "a = {\n  b = 1,\n}\n" + '[[hooks.Stop]]\n[[hooks.Stop.hooks]]\ncommand = "x"\n'.repeat(2)],
  [TOML, ""],
  [
    ".claude.json",
    JSON.stringify({ mcpServers: {}, projects: { "/a": { mcpServers: {} } }, big: "x".repeat(8e6) }, null, 2),
  ],
  [".claude.json", '{"mcpServers":{"db":{"command":"db"}},"n":1.0}'],
  [".gemini/settings.json", '{\r\n\t// mine\r\n\t"theme": "dark" // too\r\n}\r\n'],
  [OPENCODE, '\ufeff{\n  "mcp": {\n    "db": { "type": "local" }, // mine\n  },\n}\n'],
  [OPENCODE, '{\n  "mcp": {\n    "servers": {\n      // none yet\n    }\n  }\n}\n'],
  [".gemini/config/mcp_config.json", ""],
];
for (const [nth, [path, text]] of ORIGINALS.entries()) {
  test(`${path}, form ${nth}, gains only the server and comes back byte for byte`, async (box) => {
    for (const home of [".claude", ".local/share/opencode", ".gemini/antigravity-cli"]) box.mkdir(home);
    box.write(path, text);
    const before = bytesOf(box, path);
    await box.ok(SETUP);
    assertStringIncludes(box.read(path), `"${PROGRAM}"`);
    if (text.includes("\r")) assert(!/[^\r]\n/.test(box.read(path)));
    assertStringIncludes(await box.ok(SETUP), "Nothing to change");
    await box.ok(UNINSTALL);
    assert(bytesOf(box, path).join() === before.join(), box.read(path).slice(0, 500));
  });
}

test("an entry keeps the user's own keys when its program moves, and goes whole", async (box) => {
  const ours = '[mcp_servers."xmarks"]\ncommand = "/old/xmarks"\nargs = [\n  "mcp",\n]\nenabled = false\n\n' +
    '[mcp_servers.xmarks.tools.read]\napproval_mode = "approve"\n';
  box.write(TOML, `a = 1\n\n${ours}\n# theirs\n[b]\nc = 2\n`);
  box.write(".cursor/mcp.json", '{"mcpServers":{"xmarks":{"command":"/old/xmarks","args":["mcp"],"env":{"A":"1"}}}}');
  assertMatch((await box.run(["xmarks", "doctor"])).stdout, /problem: the recall tools of Codex .* out of date/);
  await box.ok(SETUP);
  const { command, enabled, tools } = codexServers(box).xmarks;
  assertEquals([command, enabled, tools], [PROGRAM, false, { read: { approval_mode: "approve" } }]);
  assertEquals(JSON.parse(box.read(".cursor/mcp.json")).mcpServers.xmarks.env, { A: "1" });
  await box.ok(UNINSTALL);
  assertEquals(box.read(TOML), "a = 1\n\n# theirs\n[b]\nc = 2\n");
});

test("a file that cannot be edited safely is named and left alone", async (box) => {
  const cases = {
    "model = ": /not valid TOML/,
    "# mine\ra = 1\r": /not valid TOML .see line 1/,
    'a = 1\nb = "open\n': /see line 2/,
    "[a\nb = 1\n": /see line 1/,
    'mcp_servers = { db = { command = "db" } }\n': /in braces/,
    '[mcp_servers.xmarks]\ncommand = "bookmarks"\n': /another server named xmarks/,
  };
  for (const [text, cause] of Object.entries(cases)) {
    box.write(TOML, text);
    const { code, stderr } = await box.run(SETUP);
    assertMatch(stderr, cause);
    await box.ok(UNINSTALL);
    assertEquals([code, box.read(TOML)], [1, text]);
  }
});

test("the server is not registered beside the plugin, or beside the user's own entry", async (box) => {
  const own = '[mcp_servers.memory]\ncommand = "xmarks"\nargs = ["mcp", "--agent", "codex"]\n';
  box.write(TOML, own);
  box.write(".claude/settings.json", '{"enabledPlugins":{"xmarks@xmarks":true}}');
  await box.ok(SETUP);
  assertEquals([box.read(TOML), box.exists(".claude.json")], [own, false]);
});

test("a file that two accounts share names neither", async (box) => {
  box.write(TOML, "a = 1\n");
  Deno.symlinkSync(box.path(TOML), `${box.mkdir(".codex-work/sessions")}/../config.toml`);
  await box.ok(SETUP, { env: { XMARKS_CODEX_HOMES: `${box.path(".codex-work")}:${box.path(".codex")}` } });
  assertEquals(codexServers(box).xmarks.args, ["mcp", "--agent", "codex"]);
});

test("setup waits while Claude Code rewrites its state file, and both writes last", async (box) => {
  box.mkdir(".claude");
  box.write(".claude.json", "{}");
  box.mkdir(".claude.json.lock");
  const { result } = box.spawn(["xmarks", "setup", "--yes"]);
  await waitFor("the hooks, which come first", () => box.exists(".claude/settings.json"));
  await delay(200);
  box.write(".claude.json", '{"numStartups": 1}');
  box.remove(".claude.json.lock");
  await result;
  assertEquals(Object.keys(JSON.parse(box.read(".claude.json"))), ["numStartups", "mcpServers"]);
  assertEquals(box.exists(".claude.json.lock"), false);
});
