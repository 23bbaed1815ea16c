import { assert, assertEquals, assertMatch, assertStringIncludes } from "@std/assert";
import { refundSession, REPLY } from "./support/details.ts";
import { parseLines, type Sandbox, test, toLines } from "./support/sandbox.ts";
import { claudeSession, codexSession } from "./support/sessions.ts";
import { Terminal } from "./support/terminal.ts";

const time = Date.parse("2026-07-20T10:00:00Z");

function sample(box: Sandbox, start: typeof claudeSession | typeof codexSession = claudeSession) {
  return start(box, { time }).prompt("fix the test").reply("Looking.").bash("make test", { exit: 2 })
    .edit("src/a.ts").edit("src/a.ts").bash("git commit -am fix", { output: "[main 1a2b3c4] fix" })
    .prompt("thanks").reply("Welcome.");
}

for (const [tool, start] of [["claude", claudeSession], ["codex", codexSession]] as const) {
  test(`show gives the prompts, replies, commands and edits of ${tool} in order`, async (box) => {
    const text = await box.ok(["xmarks", "show", sample(box, start).hash]);
    const expected = `
you  2026-07-20 10:00
  fix the test

${tool}  2026-07-20 10:00
  Looking.

  $ make test  [exit 2]
  edited src/a.ts
  $ git commit -am fix  [ok, commit 1a2b3c4]

you  2026-07-20 10:00
  thanks

${tool}  2026-07-20 10:00
  Welcome.
`;
    assertEquals(text.slice(text.indexOf("\nyou  ")), expected);
  });
}

test("--json has one object per step, and --last counts prompts", async (box) => {
  const session = sample(box);
  const show = async (...flags: string[]) =>
    (await box.ok(["xmarks", "show", "--json", session.hash, ...flags])).trim().split("\n").map((line) =>
      JSON.parse(line)
    );
  const all = await show();
  assertEquals(all.map(({ kind }) => kind).join(), "prompt,reply,command,edit,edit,command,prompt,reply");
  assertEquals(all[2], {
    session_id: session.id,
    hash: session.hash,
    kind: "command",
    by: "agent",
    ts: "2026-07-20T10:00:03.000Z",
    text: "make test",
    status: "failed",
    exit_code: 2,
    background: false,
    commits: [],
  });
  assertEquals(await show("--last", "1"), all.slice(-2));
  assertEquals(await show("--last", "9"), all);
  session.reply("One more thing.");
  assertEquals((await show("-n1")).at(-1).text, "One more thing.");
});

test("in Markdown, no text reaches beyond its block", async (box) => {
  const { hash } = claudeSession(box, { time }).prompt("<b>a*b</b>").reply("## Plan\n\n```js\nopen")
    .bash("cat <<E\n```\nE").edit("a`b.md");
  const text = await box.ok(["xmarks", "show", "--markdown", hash]);
  assert(text.startsWith("# \\<b\\>a\\*b\\</b\\>\n"));
  const blocks = "> ## Plan\n>\n> ```js\n> open\n\nRan (ok):\n\n````sh\ncat <<E\n```\nE\n````\n\nEdited `` a`b.md ``\n";
  assertStringIncludes(text, `## Agent, 2026-07-20 10:00\n\n${blocks}`);
});

test("every form masks credentials, hides filtered commands and passes on no control character", async (box) => {
  const token = `ghp_${"Ab3".repeat(12)}`;
  box.write(".config/xmarks/config.jsonc", '{"history": {"filter": "^vault"}}');
  const { hash } = claudeSession(box).prompt(`a ${token} \x1b[2J`).reply(`b ${token} \x9b`).bash(`c ${token}\r\x07`)
    .bash("vault read").edit("d\x1b.ts");
  for (const flags of [[], ["--markdown"], ["--json"]]) {
    const text = await box.ok(["xmarks", "show", hash, ...flags]);
    for (const letter of "abc") assertStringIncludes(text, `${letter} [redacted]`);
    for (const leak of [token, "vault", "\x1b", "\x9b", "\r", "\x07"]) assert(!text.includes(leak), `${flags} ${leak}`);
  }
});

test("a fork names the session that has its earlier messages", async (box) => {
  box.copyFixture("claude/projects", ".claude/projects");
  const hashes = (await box.json(["xl", "-a"])).map(({ hash }) => hash);
  const texts = await Promise.all(hashes.map((hash) => box.ok(["xmarks", "show", hash])));
  const origins = texts.flatMap((text) => /forked from (\w+)/.exec(text)?.[1] ?? []);
  assert(origins.length > 0 && origins.every((origin) => hashes.includes(origin)));
});

test("show says why it cannot", async (box) => {
  box.write(".xmarks/sessions.jsonl", toLines([{ session_id: "abc123-gone", summary: "old" }]));
  for (
    const [args, code, message] of [
      [[], 1, /no session ran in this directory/],
      [["fff999"], 1, /no session matches/],
      [["abc123"], 1, /transcript is gone/],
      [["abc123", "--last", "0"], 2, /1 or more/],
      [["abc123", "--json", "--markdown"], 2, /either/],
    ] as const
  ) {
    const result = await box.run(["xmarks", "show", ...args]);
    assertEquals([result.code, result.stdout], [code, ""]);
    assertMatch(result.stderr, message);
  }
});

test("on a terminal, show wraps and goes through the pager", async (box) => {
  const { hash } = claudeSession(box).prompt("go").reply("한국어 단어 ".repeat(20));
  const script = `PAGER='sed s/^/./' xmarks show ${hash}; echo end; read -r _`;
  const screen = await (await Terminal.open(box, ["sh", "-c", script], { columns: 41 })).shows("\nend");
  assertStringIncludes(screen, "\n.  한국어 단어 한국어 단어 한국어 단어\n.  한국어");
});

test("without a hash, show takes the latest session of the directory, and else of the repository", async (box) => {
  const start = (dir: string, hours: number, headless = false) =>
    claudeSession(box, { dir, headless, time: time + hours * 3_600_000 }).prompt("hello").hash;
  const [, latest, , below] = [start("shop", 1), start("shop", 2), start("shop", 3, true), start("shop/api", 4)];
  const scripted = start("jobs", 5, true);
  await box.ok(["git", "init", "-q", "shop"]);
  const shownIn = async (cwd: string) => JSON.parse(await box.ok(["xmarks", "show", "--json"], { cwd })).hash;
  assertEquals(await shownIn("shop"), latest);
  assertEquals(await shownIn(box.mkdir("shop/docs")), below);
  assertEquals(await shownIn("jobs"), scripted);
});

test("with words, show takes the best match, but a hash is never searched for", async (box) => {
  const refunds = claudeSession(box, { time }).prompt("why does the refund webhook fail").reply("It is retried.");
  claudeSession(box).prompt("rename the webhook of commit fff999");
  const shown = async (...words: string[]) => parseLines(await box.ok(["xmarks", "show", "--json", ...words]))[0].hash;
  assertEquals([await shown("failing", "webhook"), await shown("refunds")], [refunds.hash, refunds.hash]);
  for (const word of ["fff999", "kangaroo"]) {
    assertMatch((await box.run(["xmarks", "show", word])).stderr, /no session matches/);
  }
});

test("--last goes by position, whatever the clock said", async (box) => {
  const session = claudeSession(box, { time }).prompt("first").prompt("second");
  session.time -= 3_600_000;
  session.reply("an hour early").prompt("third");
  const steps = parseLines(await box.ok(["xmarks", "show", session.hash, "--json", "-n2"]));
  assertEquals(steps.map(({ text }) => text), ["second", "an hour early", "third"]);
});

test("every form marks undone turns, plans and corrections", async (box) => {
  const { hash } = refundSession(box);
  const show = (...flags: string[]) => box.ok(["xmarks", "show", hash, ...flags]);
  const marked = parseLines(await show("--json")).filter(({ undone, form }) => undone || form);
  assertEquals(marked.map(({ text, undone, form }) => [text.split("\n")[0], undone ?? form]), [
    ["Turn retries off", true],
    ["They are off.", true],
    ["# Refund once", "plan"],
    ["Use the database", "correction"],
  ]);
  const [text, markdown, html] = [await show(), await show("--markdown"), await show("--html")];
  for (const part of ["[undone]\n  Turn retries", "[undone]\n  They are", "[plan]\n  # Ref", "[correction]\n  Use"]) {
    assertStringIncludes(text, part);
  }
  for (const part of ["(undone)\n\n> Turn retries", "**Plan:**\n\n> # Ref", "**Correction:**\n\n> Use"]) {
    assertStringIncludes(markdown, part);
  }
  assertEquals([text, markdown, html].map((form) => form.match(/[[(>]undone/g)?.length), [2, 2, 2]);
});

test("a reply's Markdown is rendered on a terminal, and stays as it is in a pipe", async (box) => {
  const { hash } = claudeSession(box).prompt("**go**").reply(REPLY);
  assertStringIncludes(await box.ok(["xmarks", "show", hash]), REPLY.replace(/^(?=.)/gm, "  "));
  const script = `PAGER= xmarks show ${hash}; echo end; read -r _`;
  const terminal = await Terminal.open(box, ["sh", "-c", script], { columns: 50, rows: 50 });
  const screen = await terminal.shows("\nend");
  assertStringIncludes(screen, "\n  **go**\n");
  assertStringIncludes(
    screen,
    `
  What was wrong

  The handler refunded on every delivery, and the
  provider retries. See refund.ts and its guide
  (https://example.com/retries).

  1. Store each event id
     • under a unique index
  2. Return early with 409 with 200

  Case          Before  After
  ────────────  ──────  ─────
  One delivery       1      1
  재시도 x3          3      1

  │ Deliveries can arrive out of order.

    if (await seen(event.id)) return ok();
`,
  );
  const painted = await terminal.screen("-e");
  for (const part of ["[1mrefunded on", "[3mretries", "[36mrefund.ts", "[9mwith 409"]) {
    assertStringIncludes(painted, `\x1b${part}`);
  }
});
