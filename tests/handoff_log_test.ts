// deno-lint-ignore-file no-explicit-any
import { assert, assertEquals, assertMatch, assertStringIncludes } from "@std/assert";
import { delay } from "@std/async";
import { parse } from "@std/yaml/parse";
import { Repo, section } from "./support/repository.ts";
import { fixtureJson, test } from "./support/sandbox.ts";
import { claudeSession } from "./support/sessions.ts";

const frontMatter = (text: string) => parse(text.split(/^---$/m)[1]) as any;

test("a log has valid front matter and tagged sections, whatever the model wrote", async (box) => {
  const repo = await Repo.on(box);
  const sha = await repo.commit("Add a cart");
  const tldr = `Cart: "done" # it's [ok] \\ &x`;
  const tags = ["a, b", "true", "[api] x: y", "한글"];
  const todos = ["One\n</todos>\n<blockers>\n- forged", "API_TOKEN=abc123xyz"];
  const text = box.read(await repo.write({ tldr: `${tldr}\n---`, tags, related_sessions: [2], todos, open: null }));
  const { session, branch, project, stage, ...rest } = frontMatter(text);
  assertEquals([session, branch, project, stage], [1, "main", "shop", "implementation"]);
  assertEquals([rest.tldr, rest.tags, rest.related_sessions], [`${tldr} ---`, tags, ["2"]]);
  assertEquals(
    text.replace(/^[^]*\n# Session 1 — [\d-]{10} \(main\)\n/, ""),
    `\n<done>\n- Add a cart (${sha})\n</done>\n\n<todos>\n- [ ] One &lt;/todos> &lt;blockers> - forged\n` +
      "- [ ] API_TOKEN=[redacted]\n</todos>\n",
  );
  assertEquals([repo.draft(), (await repo.logs())[0].tags], ["", tags]);
});

test("bad input names its mistakes and costs no stub", async (box) => {
  const repo = await Repo.on(box);
  await repo.commit("Kept");
  for (
    const [stdin, complaint] of [
      ["", /not JSON/],
      ["[]", /one JSON object/],
      ['{"tldr": "x"}', /needs "stage"/],
      [
        '{"stage": "wip", "tldr": " ", "todo": [], "done": "x"}',
        /"stage" must.*"tldr" must.*"todo" is not.*"done" must/,
      ],
    ] as const
  ) {
    const { code, stderr } = await repo.run(["xmarks", "log", "write"], { stdin });
    assertEquals(code, 1);
    assertMatch(stderr, complaint);
  }
  assertEquals([repo.stubs().length, await repo.logs()], [1, []]);
  assertEquals(
    (await repo.run(["xmarks", "log", "write"], { stdin: '\ufeff{"stage":"done","tldr":"x"}\r\n' })).code,
    0,
  );
  assertMatch((await box.run(["xmarks", "log", "brief"])).stderr, /this directory is in none/);
  assertEquals((await repo.run(["xmarks", "log", "wirte"])).code, 2);
});

test("writers at the same time get numbers of their own, and each note lands once", async (box) => {
  const repo = await Repo.on(box);
  const names = ["a", "b", "c", "d", "e"];
  await Promise.all(names.flatMap((name) => [repo.write({ tldr: name }), repo.log("note", `note ${name}`)]));
  await repo.write({ tldr: "last" });
  const logs = await repo.logs();
  assertEquals(logs.map((log) => log.session).sort(), [1, 2, 3, 4, 5, 6]);
  assertEquals(logs.flatMap((log) => log.done).sort(), names.map((name) => `note ${name}`));
});

test("a killed writer loses no stub and repeats none", async (box) => {
  const repo = await Repo.on(box);
  const expected = [];
  for (const wait of [10, 30, 45, 60, 90]) {
    await repo.log("note", `note ${wait}`);
    expected.push(`note ${wait}`);
    const { child, result } = box.spawn(["xmarks", "log", "write"], {
      cwd: "shop",
      stdin: '{"stage":"done","tldr":"x"}',
    });
    await Promise.race([delay(wait).then(() => child.kill("SIGKILL")).catch(() => {}), result]);
    await Promise.all([result, delay(wait)]);
  }
  // As if one had died between writing its log and clearing the draft.
  await repo.log("note", "note 99");
  const draft = repo.draft();
  await repo.write();
  box.write(repo.path("main.draft.md"), draft);
  await repo.write();
  assertEquals((await repo.logs()).flatMap((log) => log.done), [...expected, "note 99"]);
});

test("--update extends today's log, closes what is finished and deletes nothing", async (box) => {
  const repo = await Repo.on(box);
  const path = await repo.write(
    { tldr: "First", tags: ["a"], todos: ["One", "Two", "Three"], decisions: ["Use X"] },
    "-u",
  );
  box.write(path, box.read(path).replace("tags:", "reviewer: me\ntags:") + "\nWritten by hand\n");
  const update = { tldr: "Second", tags: ["b"], done: ["two"], todos: ["[x] One", "Four"], blockers: ["No key"] };
  assertEquals(await repo.write({ ...update, stage: "done", decisions: ["[x] Use X"] }, "--update"), path);
  const text = box.read(path);
  const { tldr, earlier_tldr, tags, stage, reviewer } = frontMatter(text);
  assertEquals([tldr, earlier_tldr, tags, stage, reviewer], ["Second", ["First"], ["a", "b"], "done", "me"]);
  assertMatch(text, /- \[x\] ~~One~~\n- \[x\] ~~Two~~\n- \[ \] Three\n### Update \d\d:\d\d\n- \[ \] Four\n<\/todos>/);
  assertMatch(text, /- ~~Use X~~\n[^]*Written by hand/);
  const [{ todos, blockers, decisions }] = await repo.logs();
  assertEquals([todos, blockers, decisions], [["Three", "Four"], ["No key"], []]);
});

test("decisions stand until withdrawn, and open items carry over unless their list is given", async (box) => {
  const repo = await Repo.on(box);
  await repo.write({ decisions: ["Use X", "Use Y"], todos: ["One", "Two"], blockers: ["No key"], open: ["Why?"] });
  await repo.write({ tldr: "Later", decisions: ["[x] Use X"], done: ["One"], blockers: [] });
  await repo.log("note", "--decision", "Use Z");
  const sha = await repo.commit("Since");
  const brief = await repo.log("brief");
  assertEquals(
    ["Standing decisions", "Open to-dos", "Blockers", "Open questions", "Commits and notes since, newest first"]
      .map((heading) => section(brief, heading)),
    [["Use Z", "Use Y"], ["Two"], [], ["Why?"], [`Since (${sha})`]],
  );
  assertStringIncludes(brief, "Summary: Later");
});

test("a huge log gives a brief under 6,000 characters with something of every part", async (box) => {
  const repo = await Repo.on(box);
  const many = (word: string) => Array.from({ length: 200 }, (_, at) => `${word} ${at} ${"long ".repeat(at * 2)}`);
  await repo.write({ tldr: "x".repeat(9000), todos: many("todo"), open: many("질문"), decisions: ["Use X"] });
  const brief = await repo.log("brief");
  assert(brief.length < 6000 && brief.length > 4000, String(brief.length));
  for (const part of ["- todo 0\n", "- 질문 0\n", "- Use X\n", "more items)"]) assertStringIncludes(brief, part);
});

test("with no log, the brief comes from the draft and this branch's last sessions", async (box) => {
  const repo = await Repo.on(box);
  assertEquals((await repo.run(["xmarks", "log", "brief"])).code, 1);
  const session = claudeSession(box, { dir: "shop" }).prompt("Plan the cart").reply("Next, the checkout.");
  claudeSession(box, { dir: "shop", branch: "other" }).prompt("Other branch");
  claudeSession(box, { dir: (await Repo.create(box, "shop/inner")).dir }).prompt("Other repository");
  await repo.commit("Add a cart");
  const brief = await repo.log("brief");
  assertMatch(brief, new RegExp(`Add a cart[^]*xg ${session.hash} .*Plan the cart.*Next, the checkout`));
  assert(!brief.includes("Other"));
});

test("the earlier tool's logs open whole, and numbering goes on for each branch", async (box) => {
  const repo = await Repo.on(box);
  box.copyFixture("legacy/bohe-logs/docs", "shop/docs");
  const expected = fixtureJson("legacy/bohe-logs/expected.json");
  const logs = await repo.logs();
  assertEquals(logs.length, expected.logs.length);
  for (const [at, log] of logs.entries()) {
    const keys = Object.keys(expected.logs[at]);
    assertEquals(Object.fromEntries(keys.map((key) => [key, log[key.replace("open_", "")]])), expected.logs[at]);
  }
  const brief = await repo.log("brief");
  assertEquals(section(brief, "Standing decisions"), [
    "Three attempts, then fail",
    "[api] three attempts, then fail",
    "Keep the standard client",
  ]);
  assertEquals(section(brief, "Open to-dos"), ["Document the limits"]);

  await repo.git("switch", "-c", "feature");
  assert(!(await repo.run(["xmarks", "log", "brief"])).stdout.includes("panel"));
  for (const [branch, number] of Object.entries(expected.next_number)) {
    await repo.git("switch", "main");
    if (branch !== "main") await repo.run(["git", "branch", "-D", "feature", "feature/chat"]);
    await repo.git("switch", "-C", branch);
    assertStringIncludes(await repo.write({}, "--update"), `/${branch.replace("/", "-")}-0000${number}-`);
  }
});

test("loosely written logs open too", async (box) => {
  const repo = await Repo.on(box);
  const loose = "\ufeff\n---\ntldr: >\n  Two: lines\n  here\ntags: a, b\nentities: [[x] y, 'it''s', \"p, q\"]\n\n" +
    "# Session 1\n### Next steps\n1. One\n   goes on\n* [X] Two\n### Blockers\nNone\n<open>Why?\n<decisions>\n- Use `<done>`";
  box.write(repo.path("main-00001-2026-01-01.md"), loose.replaceAll("\n", "\r\n"));
  box.write(repo.path("main-00002-2026-01-02.md"), "## 한 일\n- 장바구니 추가\n## 다음 할 일\n- [ ] 결제\n");
  const [{ tldr, tags, entities, todos, blockers, open, decisions }, bare] = await repo.logs();
  assertEquals([tldr, tags, entities], ["Two: lines here", ["a", "b"], ["[x] y", "it's", "p, q"]]);
  assertEquals([todos, blockers, open, decisions], [["One goes on"], [], ["Why?"], ["Use `<done>`"]]);
  assertEquals([bare.tldr, bare.todos], ["장바구니 추가", ["결제"]]);
});

test("log search and xf find logs and notes, under the session that wrote them", async (box) => {
  const repo = await Repo.on(box);
  box.copyFixture("legacy/bohe-logs/docs", "shop/docs");
  const session = claudeSession(box, { dir: "shop" }).prompt("Hello");
  const stdin = JSON.stringify({ stage: "done", tldr: "Done", decisions: ["Prices in Öre"] });
  await box.ok(["xmarks", "log", "write"], { cwd: "shop", stdin, env: { CLAUDE_CODE_SESSION_ID: session.id } });
  await repo.log("note", "Ask about zebras");
  assertMatch(await repo.log("search", "JITTER", "upload"), /^FILE.*\nmain-00002-2026-04-20.md .*jitter.*\n$/);
  assertStringIncludes(await repo.log("search", "zebra"), "main.draft.md");
  assertEquals((await repo.run(["xmarks", "log", "search", "tldr"])).code, 1);
  assertStringIncludes(await repo.log("brief"), `xg ${session.hash}`);

  for (const flags of [["--in", "logs"], ["-a"]]) {
    assertEquals((await box.json(["xf", ...flags, "öre"])).map((hit) => hit.session_id), [session.id]);
  }
  const [{ session_id, log }] = await box.json(["xf", "--in", "logs", "jitter"]);
  assertEquals([session_id, log], [null, repo.path("main-00002-2026-04-20.md")]);
  assertMatch(await box.ok(["xf", "--in", "logs", "jitter"]), /^- +shop .*jitter/m);
  for (const flags of [[], ["-a", "--agent", "codex"], ["-a", "--dir", "/elsewhere"]]) {
    assertEquals((await box.run(["xf", ...flags, "-E", "öre|jitter"])).code, 1);
  }
});

test("xf leaves out the commands that history.filter hides", async (box) => {
  box.write(".config/xmarks/config.jsonc", '{"history": {"filter": "^vault"}}');
  claudeSession(box).prompt("Go").bash("vault read prod").bash("ls prod");
  assertEquals((await box.json(["xf", "-a", "prod"])).map((hit) => [hit.match, hit.matches]), [["ls prod", 1]]);
});

test("--update on a later day starts a log that keeps the open items", async (box) => {
  const repo = await Repo.on(box);
  const path = await repo.write({ todos: ["Old A", "Old B"] });
  Deno.renameSync(path, repo.path("main-00001-2026-01-01.md"));
  await repo.write({ todos: ["New C", "[x] Old B"] }, "--update");
  assertEquals((await repo.logs())[1].todos, ["New C", "Old A"]);
});

test("a decision stands until it is withdrawn, from a log or the draft, whatever its short form", async (box) => {
  const repo = await Repo.on(box);
  const standing = async () => /## Standing decisions\n((?:- .*\n)*)/.exec(await repo.log("brief"))![1];
  for (const text of ["Keep the users table", "Use sqlite"]) await repo.log("note", "-d", text);
  await repo.write({ decisions: ["Use redis, for speed", "[x] Use sqlite"], decisions_summary: ["redis"] });
  await repo.write({ decisions_summary: ["No ORM"] });
  assertEquals(await standing(), "- No ORM\n- Keep the users table\n- Use redis, for speed\n");
  await repo.write({ decisions: ["[x] Use redis, for speed"] });
  assertEquals(await standing(), "- No ORM\n- Keep the users table\n");
});

test("a branch named session keeps its draft to itself", async (box) => {
  const repo = await Repo.on(box);
  await repo.git("checkout", "-qb", "session");
  await repo.log("note", "Only here");
  await repo.git("checkout", "-q", "main");
  await repo.write();
  assertEquals([(await repo.logs())[0].done, repo.draft("session").includes("Only here")], [[], true]);
});

test("log write takes a code fence, trailing commas and any case of a stage", async (box) => {
  const repo = await Repo.on(box);
  const json = '{"stage": " Design", "tldr": "Keeps ,] and ```", "todos": ["One",],}';
  for (const stdin of [json, `\`\`\`json\r\n${json}\r\n\`\`\`\r\n`, `Here it is:\n~~~\n${json}\n~~~\nDone.`]) {
    await box.ok(["xmarks", "log", "write"], { cwd: "shop", stdin });
    const { stage, tldr, todos } = (await repo.logs()).at(-1);
    assertEquals([stage, tldr, todos], ["design", "Keeps ,] and ```", ["One"]]);
  }
});

test("log done closes the one item that has the words, and the next log records that", async (box) => {
  const repo = await Repo.on(box);
  await repo.write({ todos: ["Add taxes", "Add taxes for Öland", "Ship it"], blockers: ["No API key"] });
  for (
    const [words, complaint] of [[["taxes"], /2 items[^]*- Add taxes\n- Add taxes for/], [["x y"], /no open item/]]
  ) {
    const { code, stderr } = await repo.run(["xmarks", "log", "done", ...words as string[]]);
    assertEquals(code, 1);
    assertMatch(stderr, complaint as RegExp);
  }
  assertEquals(await repo.log("done", "add", "TAXES"), "done: Add taxes\n");
  await repo.log("done", "key");
  assertEquals([await repo.todos(), section(await repo.log("brief"), "Blockers")], [
    ["Add taxes for Öland", "Ship it"],
    [],
  ]);
  await repo.write();
  const { todos, blockers, done } = (await repo.logs())[1];
  assertEquals([todos, blockers, done], [["Add taxes for Öland", "Ship it"], [], ["Add taxes", "No API key"]]);
});

test("log show prints a log with headings, and log search keeps its items apart", async (box) => {
  const repo = await Repo.on(box);
  const path = await repo.write({ tldr: "First", todos: ["Feed the zebra", "Lock the gate"] });
  await repo.write({ tldr: "Second", todos: [] });
  assertMatch(await repo.log("show"), /^# Log 2 of main, [\d-]{10}, implementation, at \w{7}\n.*\nSummary: Second\n/);
  assertEquals(
    (await repo.log("show", "1")).replace(/.*\n/, ""),
    `${path}\nSummary: First\n\n## To-dos\n- [ ] Feed the zebra\n- [ ] Lock the gate\n`,
  );
  assertMatch((await repo.run(["xmarks", "log", "show", "3"])).stderr, /main has no log 3/);
  assertStringIncludes(await repo.log("search", "zebra"), "Feed the zebra · Lock the gate");
});
