// deno-lint-ignore-file no-explicit-any
import { assert, assertEquals, assertMatch, assertStringIncludes } from "@std/assert";
import { configure, flush, logCall, recalled, sessionWith, useShell } from "./support/history.ts";
import { fixtureJson, parseLines, type Sandbox, test, toLines, waitFor } from "./support/sandbox.ts";
import { claudeSession, codexSession } from "./support/sessions.ts";

const LOGS = ".local/share/agent-history/log";

async function found(box: Sandbox, ...args: string[]) {
  return parseLines((await box.run(["xr", "--json", ...args])).stdout).map(({ command }) => command);
}

test("commands and outcomes equal those of the Claude Code samples", async (box) => {
  box.copyFixture("claude/projects", ".claude/projects");
  const rows = await box.json(["xr", "-a"]);
  const exitCodeOf = (outcome: string) =>
    /^(ok|completed)/.test(outcome) ? 0 : Number(/exit (\d+)/.exec(outcome)?.[1]) || null;
  for (const { id, bash, bang_commands = [] } of fixtureJson("claude/expected.json").sessions) {
    const own = rows.filter((row) => row.session_id === id);
    assertEquals(
      own.filter(({ by }) => by !== "user").map((row) => [row.command, row.exit_code, row.background, row.by]),
      bash.map((
        run: any,
      ) => [run.command, exitCodeOf(run.outcome), !!run.background, run.subagent ? "subagent" : "agent"]),
    );
    assertEquals(own.filter(({ by }) => by === "user").map(({ command }) => command), bang_commands);
  }
});

for (const home of ["home", "home-legacy", "home-cold"]) {
  test(`commands and outcomes equal those of the Codex samples in ${home}`, async (box) => {
    box.copyFixture(`codex/${home}`, ".codex");
    const expected = [];
    for (
      const { id, files, kind, parent, commands, rewound_commands = [] } of fixtureJson("codex/expected.json").sessions
    ) {
      // A rewind takes back what was said, but the commands have run.
      for (
        const { command, cwd, exit_code, by } of files[0].startsWith(`${home}/`)
          ? [...commands, ...rewound_commands]
          : []
      ) {
        expected.push(
          kind === "subagent" ? [parent, command, cwd, exit_code, kind] : [id, command, cwd, exit_code, by],
        );
      }
    }
    const rows = await box.json(["xr", "-a"]);
    assertEquals(
      rows.map((row) => [row.session_id, row.command, row.cwd, row.exit_code, row.by]).sort(),
      expected.sort(),
    );
  });
}

test("xr shows the last 20, and narrows by words, outcome and filters", async (box) => {
  assertEquals(await box.run(["xr"]).then(({ code, stderr }) => [code, stderr]), [1, "xr: no commands found\n"]);
  const session = sessionWith(box, Array.from({ length: 22 }, (_, nth) => `make step${nth}`), { dir: "shop" });
  session.bash("npm test", { exit: 3 }).bash("npm test");
  codexSession(box, { dir: "api", time: Date.now() - 60_000 }).prompt("look").bash("ls 100%_Ü");
  const lines = (await box.ok(["xr"])).trimEnd().split("\n");
  assertMatch(lines[0], /^HASH +DIR +EXIT +COMMAND +AGE$/);
  assertMatch(lines.at(-4)!, new RegExp(`^${session.hash} +shop +3 +npm test +\\d+m$`));
  assertEquals([lines.length, lines.at(-1)], [22, "showing last 20 of 25 (-a for all)"]);
  assertEquals([(await found(box, "MAKE")).length, (await found(box, "-a", "MAKE")).length], [20, 22]);
  assertEquals(await found(box, "make", "-rn", "2"), ["make step21", "make step20"]);
  assertEquals(await found(box, "%_ü"), ["ls 100%_Ü"]);
  assertEquals(await found(box, "-E", "p[12]$"), ["make step1", "make step2"]);
  assertEquals(await found(box, "--failed"), ["npm test"]);
  assertEquals((await box.json(["xr", "--ok", "npm"])).map((row) => row.exit_code), [0]);
  assertEquals(await found(box, "--unique", "-n3"), ["make step21", "npm test", "ls 100%_Ü"]);
  assertEquals(await found(box, "--agent", "codex"), await found(box, "--dir", "api"));
  assertEquals((await box.run(["xr", "nothing"])).code, 1);
  assertEquals((await box.run(["xr", "--ok", "--failed"])).code, 2);
});

test("agent-history fault: a flag after the query is a flag", async (box) => {
  sessionWith(box, ["ls one", "ls two"]);
  assertEquals(await found(box, "ls", "-n", "1"), ["ls two"]);
});

test("-l and --raw give the whole command, without secrets or control characters", async (box) => {
  const long = `echo ${"word ".repeat(40)}\n  echo  two`;
  sessionWith(box, [long, "printf '\x1b[2J'", "export API_TOKEN=hunter2222"]);
  assertStringIncludes(await box.ok(["xr", "-l"]), `\n    ${long.replace("\n", "\n    ")}\n`);
  assertEquals(await box.ok(["xr", "--raw", "word"]), `${long}\n`);
  assertEquals(await box.ok(["xr", "-0", "-n1"]), "export API_TOKEN=[redacted]\0");
  assertEquals(await box.ok(["bash", "-c", "xr --raw printf | bash"]), "\x1b[2J");
  for (const form of [[], ["-l"], ["--raw"], ["--json"]]) {
    const text = await box.ok(["xr", ...form]);
    assert(!text.includes("\x1b") && !text.includes("hunter2222"), text);
  }
});

test("the hook logs every call, and the transcript's copy of it counts once", async (box) => {
  const session = sessionWith(box, ["make"]);
  await logCall(box, session, "make", { tool_use_id: session.call });
  const failure = { hook_event_name: "PostToolUseFailure", error: "Exit code 3\nboom", tool_use_id: "second" };
  await logCall(box, session, "make", failure);
  await logCall(box, session, "make", failure);
  const [first, second] = parseLines(box.read(`${LOGS}/${session.id}.jsonl`));
  assertMatch(first.ts, /^\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ$/);
  assertEquals(first, {
    ...{ ts: first.ts, agent: "claude-code", session_id: session.id, cwd: session.dir, command: "make" },
    ...{ hook_event: "PostToolUse", exit_code: 0, tool_use_id: session.call, redacted: false },
  });
  assertEquals([second.hook_event, second.exit_code], ["PostToolUseFailure", 3]);
  assertEquals((await box.json(["xr"])).map((row) => row.exit_code), [0, 3]);
  assertEquals([LOGS, `${LOGS}/${session.id}.jsonl`].map((path) => Deno.statSync(box.path(path)).mode! & 0o777), [
    0o700,
    0o600,
  ]);

  // agent-history, if it is still installed, logs the same calls.
  box.append(`${LOGS}/${session.id}.jsonl`, toLines([{ ts: first.ts, session_id: session.id, command: "make" }]));
  assertEquals((await found(box)).length, 2);
  box.remove(".claude");
  assertEquals((await found(box)).length, 2);
});

test("a job is one command, whichever files tell of it", async (box) => {
  const session = claudeSession(box);
  await logCall(box, session, "npm start", {
    tool_response: { backgroundTaskId: "b1", backgroundOutputPath: "/tmp/b1" },
  });
  assertEquals((await box.json(["xj"])).map((job) => [job.command, job.output]), [["npm start", "/tmp/b1"]]);
  assertEquals(await found(box), ["npm start"]);
  assertMatch(await box.ok(["xj", "-l"]), /Output: +\/tmp\/b1\n\n {4}npm start\n/);
});

test("hooks that run at once lose no record", async (box) => {
  const session = claudeSession(box);
  const commands = Array.from({ length: 12 }, (_, nth) => `echo ${nth} ${"x".repeat(9000)}`);
  await Promise.all(commands.map((command) => logCall(box, session, command)));
  assertEquals((await found(box)).sort(), commands.sort());
});

test("agent-history fault: a torn log line costs no other command", async (box) => {
  const session = claudeSession(box);
  const record = (command: string) => JSON.stringify({ ts: "2026-05-19T10:00:00Z", session_id: session.id, command });
  box.write(`${LOGS}/${session.id}.jsonl`, `\ufeff${record("one")}\r\n\n{"ts":"20${record("two")}\n[]\n{"ts":"2026-0`);
  await logCall(box, session, "three");
  assertEquals(await found(box), ["one", "two", "three"]);
  assertEquals(parseLines(await box.ok(["xmarks", "tail", "-s", session.hash])).length, 3);
});

test("agent-history fault: a secret reaches neither log nor history", async (box) => {
  useShell(box, "zsh");
  const session = sessionWith(box, ["make", "export API_TOKEN=hunter2222"]);
  await logCall(box, session, "export API_TOKEN=hunter2222", { tool_use_id: session.call });
  await logCall(box, session, "deploy --password hunter3333");
  const records = parseLines(box.read(`${LOGS}/${session.id}.jsonl`));
  assertEquals(records.map(({ command, redacted }) => [command, redacted]), [
    ["export API_TOKEN=[redacted]", true],
    ["deploy --password [redacted]", true],
  ]);
  assertStringIncludes(await flush(box, session), "skipped 2 with a secret");
  assertEquals(await recalled(box, "zsh"), ["make"]);
});

test("a deleted session never gets a log again", async (box) => {
  const session = sessionWith(box, ["make"]);
  await logCall(box, session, "make");
  await box.ok(["xd", "-y", session.hash]);
  await logCall(box, session, "make again");
  assert(!box.exists(`${LOGS}/${session.id}.jsonl`));
  assertEquals(await found(box), []);
});

test("tail prints the log, and what only the transcript has", async (box) => {
  const session = sessionWith(box, ["unseen"]).bash("false", { exit: 1 });
  const tail = async (id: string) => parseLines(await box.ok(["xmarks", "tail", "-s", id]));
  assertEquals((await tail(session.hash)).map((r) => [r.agent, r.command, r.exit_code, r.hook_event]), [
    ["claude-code", "unseen", 0, null],
    ["claude-code", "false", 1, null],
  ]);
  await logCall(box, session.bash("seen"), "seen", { tool_use_id: session.call });
  const earlier = { ts: "2020-01-01T00:00:00Z", session_id: session.id, command: "X_TOKEN=hunter2222 y", more: 1 };
  box.append(`${LOGS}/${session.id}.jsonl`, toLines([earlier]));
  const records = await tail(session.id);
  assertEquals(records[0], { ...earlier, command: "X_TOKEN=[redacted] y", redacted: true });
  assertEquals(records.slice(1).map((r) => [r.command, r.hook_event]), [["unseen", null], ["false", null], [
    "seen",
    "PostToolUse",
  ]]);
  assertEquals((await box.run(["xmarks", "tail", "-s", "nothing"])).code, 1);
  assertEquals((await box.run(["xmarks", "tail"])).code, 2);
});

test("tail -f prints each new command once", async (box) => {
  const session = sessionWith(box, ["one"]);
  const { child, result } = box.spawn(["sh", "-c", `exec xmarks tail -f -s ${session.hash} >out`]);
  box.cleanups.push(() => (child.kill(), result));
  const printed = () => box.exists("out") ? parseLines(box.read("out")).map(({ command }) => command) : [];
  await waitFor("the first record", () => printed().length === 1);
  await logCall(box, session, "two");
  await waitFor("the logged record", () => printed().length === 2);
  session.bash("two").bash("one").bash("end");
  await waitFor("the transcript's record", () => printed().includes("end"));
  assertEquals(printed(), ["one", "two", "one", "end"]);
});

test("a filtered command appears nowhere", async (box) => {
  useShell(box, "zsh");
  configure(box, { filter: "(?i)^VAULT[[:space:]]" });
  const session = sessionWith(box, ["make", "vault read x"]).bash("vault server", { job: "b1" });
  await logCall(box, session, "vault login", { tool_response: { backgroundTaskId: "b2" } });
  assert(!box.exists(LOGS) && !box.exists(".xmarks/jobs.jsonl"));
  assertEquals(await found(box, "-n1"), ["make"]);
  assertEquals((await box.run(["xj"])).code, 1);
  assertEquals(parseLines(await box.ok(["xmarks", "tail", session.hash])).length, 1);
  assertStringIncludes(await flush(box, session), "skipped 2 filtered");
  assertEquals(await recalled(box, "zsh"), ["make"]);
});

test("a filter that cannot be read hides everything, and says why", async (box) => {
  useShell(box, "zsh");
  const session = sessionWith(box, ["vault read x"]);
  for (
    const text of ['{"history": {"filter": "(vault"}}', '{"history": {"filter": 1}}', '{"history": {"filter": "vault"']
  ) {
    box.write(".config/xmarks/config.jsonc", text);
    await logCall(box, session, "vault login");
    for (const argv of [["xr"], ["xmarks", "flush", session.hash]]) {
      const { code, stdout, stderr } = await box.run(argv);
      assertEquals([code, stdout], [1, ""]);
      assertMatch(stderr, /history\.filter|config\.jsonc/);
    }
  }
  assert(!box.exists(LOGS) && !box.exists(".zsh_history"));
  box.write(".config/xmarks/config.jsonc", '{"list": ');
  assertEquals(await found(box), ["vault read x"]);
});

test("a filter that never ends is stopped", async (box) => {
  configure(box, { filter: "^(a+)+$" });
  sessionWith(box, [`${"a".repeat(60)}!`]);
  assertStringIncludes((await box.run(["xr"])).stderr, "history.filter takes too long");
});

for (const sample of ["zsh", "bash", "fish", "search"] as const) {
  test(`agent-history's ${sample} sample is searched, and flushed without duplicates`, async (box) => {
    box.copyFixture(`legacy/agent-history-${sample}`, box.home);
    const settings = ".config/agent-history/config.json";
    box.write(settings, box.read(settings).replace("/home/dev", box.home));
    const { commands, config } = fixtureJson(`legacy/agent-history-${sample}/expected.json`);
    assertEquals(
      (await box.json(["xr"])).map((row) => [Date.parse(row.ts), row.session_id, row.cwd, row.command]),
      commands.map((run: any) => [Date.parse(run.ts), run.session_id, run.cwd, run.command]),
    );
    if (sample === "search") {
      sessionWith(box, ["ls -l", "lsof"]);
      return assertEquals(await found(box, "ls"), ["lsof"]);
    }
    const path = config.history_path.replace("/home/dev", box.home);
    const before = box.read(path);
    assertStringIncludes(await flush(box, { hash: "a1b2c3" }), "skipped 5 already there");
    assertEquals(box.read(path), before);
    if (sample !== "zsh") return;
    await flush(box, { hash: "b7e0f1" });
    // zsh cannot hand the entry that agent-history garbled to a script, but it can list it.
    assertMatch(await box.ok(["zsh", "-fic", "fc -R .zsh_history; fc -l 1"]), /^ +1 {2}npm test\n/);
    assertStringIncludes(await flush(box, { hash: "a1b2c3" }), "skipped 5 already there");
    assertStringIncludes(await box.ok(["xmarks", "tail", "-s", "no-session-2026-05-19"]), "git status");
  });
}

test("tail prints a call once, though a hook that is registered twice logged it twice", async (box) => {
  const session = claudeSession(box).prompt("work").bash("make");
  const call = { tool_name: "Bash", tool_input: { command: "make" }, tool_use_id: session.call };
  for (const _ of [1, 2]) await box.hook(session.payload("PostToolUse", call));
  assertEquals(parseLines(await box.ok(["xmarks", "tail", session.hash])).map(({ command }) => command), ["make"]);
});

test("of many matches, xr shows the newest and counts all, wherever they are in the index", async (box) => {
  const sessions = Array.from({ length: 20 }, (_, nth) => claudeSession(box, { time: 1.7e12 + nth * 7 % 20 * 1e6 }));
  for (const [nth, session] of sessions.entries()) {
    session.prompt("work");
    for (let run = 0; run < 2; run++) session.bash(`make ${nth}-${run}`).bash("ls");
  }
  // The session with the latest message has the oldest commands.
  Object.assign(sessions[0], { time: 1.8e12 }).prompt("later");
  const all = (await box.json(["xr", "-a", "make"])).map(({ command }) => command);
  for (const limit of [0, 1, 20, 32, 33, 700]) {
    const shown = (await box.json(["xr", "-n", String(limit), "make"])).map(({ command }) => command);
    assertEquals(shown, limit ? all.slice(-limit) : []);
  }
  assertMatch(await box.ok(["xr", "make"]), /make 17-1 .*\nshowing last 20 of 40/);
});

test("what is meant for scripts has no cap, and a capped --json says so", async (box) => {
  const session = claudeSession(box).prompt("work");
  for (let nth = 0; nth < 30; nth++) session.bash(`step ${nth}`);
  for (const flags of [["--raw", "--ok"], ["-0"], ["--session", session.hash], ["--json", "--session", session.hash]]) {
    assertEquals((await box.ok(["xr", ...flags])).match(/step \d+/g)!.length, 30, String(flags));
  }
  const { stdout, stderr } = await box.run(["xr", "--json"]);
  assertEquals([stdout.match(/step \d+/g)!.length, stderr.includes("showing last 20 of 30")], [20, true]);
});

test("xr -l shows the last lines of a command that failed, masked", async (box) => {
  const output = `${"noise\n".repeat(40)}\x1b[31mrefused\x1b[0m token ghp_${"Ab3".repeat(12)}\n`;
  claudeSession(box).prompt("go").bash("make fine", { output: "error: harmless" }).bash("make", { exit: 2, output });
  const text = await box.ok(["xr", "-l"]);
  assertMatch(
    text,
    /\n {4}make fine\n\ncommand in [^]*\n {4}make\n\n( {4}\| noise\n){7} {4}\| refused token \[redacted\]\n$/,
  );
});
