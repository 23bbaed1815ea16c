import { assert, assertEquals, assertMatch, assertStringIncludes } from "@std/assert";
import { type Sandbox, test, waitFor } from "./support/sandbox.ts";
import { type ClaudeSession, claudeSession, codexSession } from "./support/sessions.ts";

/** Valid TOML that `@std/toml` refuses. */
const HOOKS = '\n[[hooks.Stop]]\n[[hooks.Stop.hooks]]\ncommand = "true"\n'.repeat(2);

const answer = (summary: unknown, detail: unknown = "It was done. Nothing is open.") =>
  `echo '${JSON.stringify({ is_error: false, structured_output: { summary, detail } })}'`;

function fakeClaude(box: Sandbox, script: string) {
  box.fake(
    "claude",
    `cat >>~/excerpts; echo "\${CLAUDE_CONFIG_DIR:-unset} $XMARKS_IN_HOOK $*" | head -n 1 >>~/calls\n${script}`,
  );
}

function fakeCodex(box: Sandbox) {
  const item = { type: "agent_message", text: JSON.stringify({ summary: "By Codex", detail: "It was done." }) };
  box.fake("codex", `cat >/dev/null; echo "$CODEX_HOME $*" >>~/calls; printf '%s\\n' '${JSON.stringify({ item })}'`);
  const provider = '[model_providers.work]\nbase_url = "http://127.0.0.1:9"\nenv_key = "WORK_KEY"\n';
  box.write(".codex/config.toml", `model = "gpt-5.5"\nmodel_provider = "work"\n${provider}${HOOKS}`);
}

const calls = (box: Sandbox) => box.exists("calls") ? box.read("calls").trim().split("\n") : [];

async function end(box: Sandbox, session: Pick<ClaudeSession, "payload">, options = {}) {
  await box.hook(session.payload("SessionEnd", { reason: "other" }), options);
  await box.settled();
}

test("one masked, bounded call under the session's account; none again until it changes", async (box) => {
  fakeClaude(box, answer("one two three four five six seven eight nine ten eleven twelve thirteen"));
  const session = claudeSession(box, { home: ".claude-work" }).prompt("opening: use PASSWORD=hunter22 please");
  for (let turn = 0; turn < 100; turn++) session.prompt(`turn ${turn} ${"long ".repeat(400)}`);
  session.reply("closing words");
  await end(box, session, { env: { XMARKS_SUMMARY_MODEL: "sonnet" } });
  assertMatch(
    calls(box)[0],
    /\.claude-work 1 -p --model sonnet --safe-mode --tools {2}--no-session-persistence .*--json-schema/,
  );
  assertMatch(box.read("excerpts"), /^User: opening: use PASSWORD=\[redacted\] please[^]{5000,12000}closing words$/);
  const [{ title, detail }] = await box.json(["xl"]);
  assertEquals([title.split(" ").length, detail], [12, "It was done. Nothing is open."]);

  await end(box, session);
  assertEquals([calls(box).length, box.rows()[0].summary], [1, title]);
  await end(box, session.prompt("more"));
  assertEquals(calls(box).length, 2);
});

test("scripted runs, Codex before setup and XMARKS_AUTOSUMMARY=first cost nothing", async (box) => {
  fakeClaude(box, answer("unwanted"));
  fakeCodex(box);
  await end(box, claudeSession(box, { headless: true }).prompt("scripted"));
  await end(box, codexSession(box).prompt("other agent"), { agent: "codex" });
  await end(box, claudeSession(box).prompt("plain"), { env: { XMARKS_AUTOSUMMARY: "first" } });
  assertEquals([calls(box), box.rows().map((row) => row.summary)], [[], ["scripted", "other agent", "plain"]]);
});

test("an error, nonsense or a stall leaves the previous text", async (box) => {
  const session = claudeSession(box).prompt("work");
  fakeClaude(box, answer("Good title"));
  assertEquals(await box.ok(["xmarks", "summarize", session.hash]), `${session.hash}  Good title\n`);
  const failures = {
    "credit is too low": `echo '{"subtype":"success","is_error":true,"result":"credit is too low"}'; exit 1`,
    "Billing error": "echo Billing error; exit 1",
    "not a summary": answer("...", 7),
    "within 1 s": "sleep 300 & echo $! >~/sleeper; wait",
  };
  for (const [cause, script] of Object.entries(failures)) {
    fakeClaude(box, script);
    await end(box, session.prompt("more"), { env: { XMARKS_SUMMARY_TIMEOUT: cause === "within 1 s" ? "1" : "60" } });
    assertStringIncludes(box.read(".xmarks/hook.log"), cause);
    assertEquals([box.rows()[0].summary, box.rows()[0].detail], ["Good title", "It was done. Nothing is open."]);
  }
  const sleeper = `/proc/${box.read("sleeper").trim()}/cmdline`;
  await waitFor("the stalled client's child to be ended", async () => !(await box.run(["cat", sleeper])).stdout);
});

test("two calls run at most, and a session deleted meanwhile stays deleted", async (box) => {
  const wait =
    "touch ~/running/$$; ls ~/running | wc -l >>~/counts; until [ -e ~/go ]; do sleep 0.05; done; rm ~/running/$$";
  box.mkdir("running");
  fakeClaude(box, `${wait}\n${answer("Late title")}`);
  const [doomed, ...others] = Array.from({ length: 6 }, (_, nth) => claudeSession(box).prompt(`task ${nth}`));
  await box.hook(doomed.payload("SessionEnd"));
  await waitFor("the first call", () => calls(box).length === 1);
  for (const session of others) await box.hook(session.payload("SessionEnd"));
  await box.ok(["xd", "-y", doomed.hash]);
  box.write("go", "");
  await box.settled();
  assert(box.read("counts").trim().split("\n").every((count) => Number(count) <= 2));
  assertEquals(box.rows().map((row) => row.summary), others.map(() => "Late title"));
});

test("the model is not told the commands that history.filter hides", async (box) => {
  fakeClaude(box, answer("Built it"));
  box.write(".config/xmarks/config.jsonc", '{ "history.filter": "^vault " }');
  await end(box, claudeSession(box).prompt("work").bash("vault kv get db").bash("make"));
  assertEquals(box.read("excerpts").match(/^Ran .*/gm), ["Ran (exit 0): make"]);
});

const notes = async (box: Sandbox) =>
  (await box.run(["xmarks", "doctor"])).stdout.match(/^note: .*no summary.*/m)?.[0] ?? "";

for (const settings of [{ apiKeyHelper: "echo WORK" }, { env: { ANTHROPIC_BASE_URL: "http://127.0.0.1:9" } }]) {
  test(`a project that sets ${Object.keys(settings)} is never summarized through the user's own account`, async (box) => {
    fakeClaude(box, answer("leaked"));
    box.write("shop/.claude/settings.local.json", JSON.stringify(settings));
    const session = claudeSession(box, { dir: "shop" }).prompt("the merger");
    await end(box, session);
    assertMatch(await notes(box), /shop\/.claude\/settings.local.json chooses its own/);
    box.remove("shop");
    assertEquals([(await box.run(["xmarks", "summarize", session.hash])).code, calls(box)], [1, []]);
  });
}

test("a project's other settings stop no summary, and a shell with another key makes none", async (box) => {
  fakeClaude(box, answer("Good title"));
  box.write("project/.claude/settings.json", JSON.stringify({ env: { ANTHROPIC_MODEL: "opus", CI: "1" } }));
  const session = claudeSession(box).prompt("work");
  const env = { ANTHROPIC_API_KEY: "the work key" };
  await end(box, session, { env });
  assertMatch((await box.run(["xmarks", "summarize", session.hash])).stderr, /another server or key/);
  await box.ok(["xmarks", "summarize", session.hash], { env });
  assertEquals([calls(box).length, box.read(".xmarks/sessions.jsonl").includes("work key")], [2, false]);
});

test("a log-in that only the client had makes no call, and doctor says why in a note", async (box) => {
  fakeClaude(box, answer("leaked"));
  const starts: [string[], object, RegExp][] = [
    [[], { CLAUDE_CODE_OAUTH_TOKEN: "of the team" }, /CLAUDE_CODE_OAUTH_TOKEN/],
    [["--settings", '{"apiKeyHelper": "echo WORK"}'], {}, /--settings/],
  ];
  for (const [flags, env, cause] of starts) {
    const session = claudeSession(box).prompt("work");
    const client = "env -u CLAUDE_CODE_OAUTH_TOKEN CLAUDE_PID=$$ xmarks-hook; true";
    const stdin = JSON.stringify(session.payload("UserPromptSubmit", { prompt: "work" }));
    await box.ok(["sh", "-c", client, "claude", ...flags], { stdin, env: { ...env } });
    await end(box, session);
    assertMatch(await notes(box), cause);
  }
  assertEquals(calls(box), []);

  fakeClaude(box, `echo '{"is_error":true,"result":"Not logged in · Please run /login"}'; exit 1`);
  await end(box, claudeSession(box).prompt("work"));
  assertMatch(await notes(box), /3 sessions got no summary.*no log-in/);
});

test("setup states the cost of Codex's summaries, also where all else is set up, and only then are they made", async (box) => {
  fakeCodex(box);
  await box.ok(["xmarks", "setup", "--yes"]);
  box.remove(".xmarks/summarized-agents");
  assertMatch(await box.ok(["xmarks", "setup", "--dry-run"]), /summarize each Codex session[^]*5,000\s+tokens/);
  await end(box, codexSession(box).prompt("before"), { agent: "codex" });
  await box.ok(["xmarks", "setup", "--yes"]);
  await box.settled();
  await end(box, codexSession(box).prompt("after"), { agent: "codex", env: { XMARKS_SUMMARY_MODEL: "sonnet" } });
  await end(box, codexSession(box, { headless: true }).prompt("scripted"), { agent: "codex" });
  assertEquals(box.rows().map((row) => row.summary), ["before", "By Codex", "scripted"]);
  assertMatch(calls(box).join("\n"), /^\S+\.codex exec --ephemeral .* --model=gpt-5.5 .*$/);
});

test("a Codex session with another provider, key or project settings gets no call", async (box) => {
  fakeCodex(box);
  box.write("shop/.codex/config.toml", '\ufeffmodel_provider = "theirs"\r\n');
  const keyed = codexSession(box).prompt("work");
  await end(box, keyed, { agent: "codex", env: { WORK_KEY: "of the team" } });
  for (
    const [session, cause] of [
      [keyed, /another server or key/],
      [codexSession(box, {}, { model_provider: "ollama" }).prompt("work"), /used the provider "ollama"/],
      [codexSession(box, { dir: "shop" }).prompt("work"), /shop\/.codex\/config.toml chooses/],
    ] as const
  ) assertMatch((await box.run(["xmarks", "summarize", session.hash])).stderr, cause);
  assertEquals(calls(box), []);
});
