import { assert, assertEquals, assertMatch, assertStringIncludes } from "@std/assert";
import { retention } from "../lib/agents/claude/retention.ts";
import { COMMANDS } from "../lib/cli/table.ts";
import { copyOf, fakeAgents, filesIn, keepPass, textOfBundle } from "./support/archive.ts";
import { configure, logCall } from "./support/history.ts";
import { Repo } from "./support/repository.ts";
import { ROOT, test } from "./support/sandbox.ts";
import { claudeSession, codexSession } from "./support/sessions.ts";

const SECRET = "Zq7Lm2Xv9Rt4Kw8Np3Hs6Bd1";
const FILTERED = "vault-unseal";

test("no command, with any flag, shows a secret or a filtered command", async (box) => {
  const repo = await Repo.on(box);
  const key = `API_KEY=${SECRET}`;
  const session = claudeSession(box, { dir: repo.dir }).prompt(`deploy with ${key}`).reply(`deploy uses ${key}`)
    .raw({ type: "ai-title", aiTitle: `deploy ${key}` });
  for (const command of [`${key} deploy`, `deploy ${FILTERED}`]) {
    session.bash(command, { output: key, job: `job${command.length}` }).bash(command, { exit: 1, output: key });
    await logCall(box, session, command, { tool_response: { backgroundTaskId: "logged" } });
  }
  session.bash("make deploy");
  configure(box, { filter: FILTERED });
  box.env.SHELL = "/bin/zsh";
  // What a model or an agent is given counts as shown.
  for (const name of ["claude", "codex"]) box.fake(name, 'printf "%s\\n" "$@" >>~/given; cat >>~/given');
  box.fake("fzf", "cat >>~/given; exit 1");
  await box.ok(["xs", session.hash]);
  await repo.write({ tldr: `deploy ${key}` });

  const loaded = await Promise.all(COMMANDS.map(async ({ name, load }) => ({ name, command: await load() })));
  const runs = loaded.filter(({ name }) => !["setup", "uninstall", "delete"].includes(name)).flatMap((entry) => {
    const variants = [[entry.name], ...Object.keys(entry.command.subcommands ?? {}).map((sub) => [entry.name, sub])];
    return variants.flatMap(([name, sub]) => {
      const { flags } = sub ? entry.command.subcommands![sub] : entry.command;
      const switches = flags.filter(({ name, value }) =>
        !value && !["follow", "watch", "serve", "exact", "global"].includes(name)
      );
      const operands = name === "picker"
        ? [["--", session.id, "deploy"], ["--", "deploy"]]
        : [[], [session.hash], ["deploy"]];
      return [[], ...switches.map(({ name }) => [`--${name}`])].flatMap((flag) =>
        operands.map((words) => [name, ...sub ? [sub] : [], ...flag, ...words])
      );
    });
  });
  runs.push(["find", "--in", "output,edits", "API_KEY"], ["show", "--output", "--diff", "--html", session.hash]);
  runs.push(["go", "--with", "codex", session.hash], ["complete", "--", "xg", ""], ["delete", session.hash]);
  const showing = new Set<string>();
  for (const argv of runs) {
    const { stdout, stderr } = await box.run(["xmarks", ...argv], { cwd: repo.dir });
    assert(![SECRET, FILTERED].some((text) => (stdout + stderr).includes(text)), `${argv}: ${stdout}${stderr}`);
    if (stdout.includes("[redacted]")) showing.add(argv[0]);
  }
  for (const name of ["list", "find", "show", "jobs", "history", "tail", "picker", "log", "recall"]) {
    assert(showing.has(name), `${name} never met the secret`);
  }
  const written = box.read("given") + box.read(".zsh_history");
  assertEquals([SECRET, FILTERED, "[redacted]"].map((text) => written.includes(text)), [false, false, true]);
});

test("export masks what commands printed, drops a signed block with a secret, and says how many", async (box) => {
  const claude = claudeSession(box).prompt("look").bash("cat .env", { output: `PORT=80\nDB_PASSWORD=${SECRET}\n` })
    .assistant({ type: "thinking", thinking: `So it is ${SECRET}.`, signature: "c2lnbmVkLW9uZQ" })
    .assistant({ type: "thinking", thinking: "Nothing to hide.", signature: "c2lnbmVkLXR3bw" }).reply("done");
  box.write(claude.path.replace(".jsonl", "/tool-results/a.txt"), `token: ${SECRET}\n`);
  const codex = codexSession(box).prompt("look").bash("env", { output: `GITHUB_TOKEN=${SECRET}` });
  const masked = await box.run(["xmarks", "export", claude.hash, codex.hash]);
  assertMatch(masked.stderr, /masked 1 secret/);
  const text = await textOfBundle(box, masked.bytes);
  assertEquals(
    [SECRET, "c2lnbmVkLW9uZQ", "c2lnbmVkLXR3bw", "PORT=80", "GITHUB_TOKEN"].map((part) => text.includes(part)),
    [false, false, true, true, true],
  );
  const exact = await box.run(["xmarks", "export", "--exact", claude.hash]);
  assertStringIncludes(await textOfBundle(box, exact.bytes), `DB_PASSWORD=${SECRET}`);
});

test("a side file that the user deleted leaves the kept copy too", async (box) => {
  fakeAgents(box);
  const session = claudeSession(box).prompt("look");
  const result = box.write(session.path.replace(".jsonl", "/tool-results/a.txt"), SECRET);
  await box.ok(["xs", session.hash]);
  box.remove(result);
  await box.run(["xg", session.hash]);
  assert(!box.exists(result));
  assert(
    !(await textOfBundle(box, (await box.run(["xmarks", "export", "--exact", session.hash])).bytes)).includes(SECRET),
  );
});

test("no code cache lands in the shared temporary folder, and agents get the user's TMPDIR", async (box) => {
  const session = claudeSession(box).prompt("hello");
  box.fake("claude", 'echo "$TMPDIR ${NODE_OPTIONS-unset}"');
  await box.hook(session.payload("SessionStart"));
  assertEquals(await box.ok(["xg", session.hash]), `${box.env.TMPDIR} unset\n`);
  await box.settled();
  assertEquals(filesIn(box, box.env.TMPDIR), {});
});

test("an administrator's retention keeps unstarred sessions out of the archive", async (box) => {
  const session = claudeSession(box).prompt("hello");
  box.write(".claude/settings.json", '{"cleanupPeriodDays":99999}');
  box.write(".claude/remote-settings.json", '{"cleanupPeriodDays":45}');
  assertEquals(retention(box.path(".claude")), { days: 45, deliberate: true });
  await keepPass(box);
  assert(!box.exists(copyOf(session)));
});

const POLICY = '{"cleanupPeriodDays":60}';
const POLICIES: [os: string, file: string, text?: string][] = [
  ["linux", "/etc/claude-code/managed-settings.json"],
  ["linux", "/etc/claude-code/managed-settings.d/10-retention.json"],
  ["darwin", "/Library/Application Support/ClaudeCode/managed-settings.d/10-retention.json"],
  ["darwin", "/Library/Managed Preferences/com.anthropic.claudecode.plist"],
  ["darwin", "/Library/Managed Preferences/dev/com.anthropic.claudecode.plist"],
  ["windows", "/registry", `    Settings    REG_SZ    ${POLICY}`],
];

for (const [os, file, text = POLICY] of POLICIES) {
  test(`retention is read from ${file} on ${os}`, async (box) => {
    const system = box.mkdir("system");
    box.write(system + file, text);
    box.fake("plutil", `cat "${system}$5"`);
    box.fake("reg", `cat ${system}/registry`);
    // The system's own folders are looked up below the sandbox.
    const script = `for (const name of ["statSync", "readDirSync", "readFileSync"]) {
        const real = Deno[name];
        Deno[name] = (path) => real(/^\\/(etc|Library)\\//.test(path) ? "${system}" + path : path);
      }
      const { retention } = await import("${ROOT}/lib/agents/claude/retention.ts");
      console.log(JSON.stringify(retention("${box.path(".claude")}", "${os}")));`;
    const env = { USER: "dev", DENO_DIR: Deno.env.get("DENO_DIR"), DENO_NO_UPDATE_CHECK: "1" };
    const said = await box.ok([Deno.execPath(), "eval", "--config", `${ROOT}/deno.json`, script], { env });
    assertEquals(JSON.parse(said), { days: 60, deliberate: true });
  });
}

test("export masks a secret in JSON that a command printed, wherever its context is", async (box) => {
  const shapes = [
    (value: string) => ({ env: [{ name: "DB_PASSWORD", value }] }),
    (value: string) => ({ db_password: { sensitive: true, type: "string", value } }),
    (value: string) => ({ Cmd: ["redis-server", "--password", value] }),
    (value: string) => ({ api_keys: [value] }),
    (value: string) => ({ password: `${value} and more` }),
    (value: string) => ({ [`sk_live_${value}`]: "owner" }),
    (value: string) => ({ signature: `sk_live_${value}` }),
  ];
  const session = claudeSession(box).prompt("look");
  shapes.forEach((shape, nth) => session.bash("inspect", { output: JSON.stringify(shape(`${SECRET}${nth}x`)) }));
  const text = await textOfBundle(box, (await box.run(["xmarks", "export", session.hash])).bytes);
  assertEquals([text.match(new RegExp(`${SECRET}.`, "g")), text.includes("redis-server")], [null, true]);
});
