// Finding a session from a vague memory. All texts and their right answers are model-labelled.
import { assert, assertEquals, assertMatch, assertStringIncludes } from "@std/assert";
import { parseLines, type Sandbox, test } from "./support/sandbox.ts";
import { claudeSession, codexSession } from "./support/sessions.ts";
import { Terminal } from "./support/terminal.ts";

const DAY = 86_400_000;
const SECRET = "ghp_" + "R7kQ2mXv9LpT4sWc8NbY3hJd6FgA1zUe5oKi";

async function best(box: Sandbox, ...args: string[]) {
  return parseLines((await box.run(["xf", "-b", "--json", ...args])).stdout);
}

const hashes = async (box: Sandbox, ...args: string[]) => (await best(box, ...args)).map(({ hash }) => hash);

function otherWork(box: Sandbox) {
  for (const topic of ["the sidebar", "the footer links", "dark mode", "the avatar upload", "the signup form"]) {
    claudeSession(box).prompt(`please tidy ${topic} and run the tests`).bash("npm test").reply(`Done with ${topic}.`);
  }
}

test("a session is found by other forms, slips, parts of names and words from several messages", async (box) => {
  otherWork(box);
  const refund = claudeSession(box).prompt("customers were charged twice last night").reply("Let me look.")
    .prompt("is it the webhook?").reply("Yes, it has no idempotency key.");
  const limiter = codexSession(box).prompt("speed up the API").reply(
    "I wrote a rateLimiter class with MAX_BURST_SIZE.",
  );
  const cafe = claudeSession(box).prompt("add the Café Müller menu, and we built the page");
  const expected = {
    [refund.hash]: [
      "webhok",
      "wehbook",
      "ebhook",
      "charging twice",
      "customer idempotency",
      "double charge",
      "webho",
      "hook",
      "why did we charge people twice?",
      "idempotancey",
      "idempotencykey",
      "web hook",
    ],
    [limiter.hash]: ["rate limiter", "rate_limiter", "rateLimiter", "ratelimiter", "max burst size", "maxBurstSize"],
    [cafe.hash]: ["cafe muller", "CAFÉ", "building menus"],
  };
  for (const [hash, queries] of Object.entries(expected)) {
    for (const query of queries) assertEquals((await hashes(box, query))[0], hash, query);
  }
});

test("Chinese, Japanese, Korean and Russian are found inside sentences", async (box) => {
  otherWork(box);
  const texts = {
    "今天的会议记录需要整理一下": ["会议", "会议记录", "怎么整理会议", "录"],
    "データベースの接続がタイムアウトします": ["タイムアウト", "接続 データベース", "ﾀｲﾑｱｳﾄ"],
    "로그인 세션이 만료되었습니다": ["세션", "세션 만료", "만료".normalize("NFD")],
    "исправь ошибку в настройках сервера": ["настройки", "ОШИБКА", "сервреа"],
  };
  const sessions = Object.keys(texts).map((text) => claudeSession(box).prompt(text));
  for (const [nth, queries] of Object.values(texts).entries()) {
    for (const query of queries) assertEquals(await hashes(box, query), [sessions[nth].hash], query);
  }
});

test("every place is searched, and named in JSON", async (box) => {
  otherWork(box);
  const session = claudeSession(box, { dir: "kestrel", branch: "feature/osprey" }).prompt("about the heron")
    .reply("about the egret").bash("make pelican").edit("src/puffin.ts")
    .bash("make", { exit: 2, output: `early albatross\n${"noise\n".repeat(50)}no rule for cormorant` })
    .bash("make | tail", { output: "fine gannet\nError: EQUOKKA in step 3\nfine again" })
    .raw({ type: "ai-title", aiTitle: "The ibis affair" });
  await box.ok(["xs", session.hash, "-t", "plover", "remember the stork"]);
  const places = {
    prompts: ["heron"],
    replies: ["egret"],
    commands: ["pelican"],
    edits: ["puffin"],
    output: ["cormorant", "EQUOKKA"],
    notes: ["ibis", "stork", "plover", "kestrel", "osprey"],
  };
  for (const [place, words] of Object.entries(places)) {
    for (const word of words) {
      const rows = await best(box, word);
      assertEquals(rows.map((row) => [row.hash, row.place]), [[session.hash, place]], word);
      assertStringIncludes(rows[0].match, word);
      assert(rows[0].score > 0);
    }
  }
  assertEquals([await hashes(box, "albatross"), await hashes(box, "gannet")], [[], []]);
  assertEquals(await hashes(box, "--in", "replies", "heron"), []);
  assertEquals(await hashes(box, session.hash.slice(0, 6)), [session.hash]);
});

test("a handoff log is searched as soon as it is written, and no longer once it is removed", async (box) => {
  otherWork(box);
  const cwd = box.mkdir("shop");
  await box.ok(["sh", "-c", "git init -q -b main && git commit -q --allow-empty -m start && xmarks log init"], { cwd });
  assertEquals(await hashes(box, "marmot"), []);
  await box.ok(["xmarks", "log", "write"], {
    cwd,
    stdin: JSON.stringify({ tldr: "Chose the marmot queue", stage: "design" }),
  });
  const [row] = await best(box, "marmots");
  assertEquals([row.place, row.session_id, row.title], ["logs", null, "Chose the marmot queue"]);
  assertEquals((await best(box, '"the marmot"')).length, 1);
  assertEquals(await hashes(box, "--agent", "codex", "marmot"), []);
  box.remove(row.log);
  assertEquals(await hashes(box, "marmot"), []);
});

test("a quoted phrase must occur as it is, and punctuation is text", async (box) => {
  const exact = claudeSession(box).prompt("use a token bucket for uploads, with a->b and C++ in it");
  const loose = claudeSession(box).prompt("put the token in the bucket; token, bucket, uploads. C# too");
  assertEquals(await hashes(box, '"Token Bucket"'), [exact.hash]);
  assertEquals(await hashes(box, "token in the", "uploads"), [loose.hash]);
  assertEquals(await hashes(box, '"token buckets"'), []);
  assertEquals((await hashes(box, "bucket token")).length, 2);
  assertEquals([await hashes(box, "--", "->"), await hashes(box, "c++"), await hashes(box, "C#")], [[exact.hash], [
    exact.hash,
  ], [loose.hash]]);
  for (
    const query of ['bucket"', "bucket AND (", "bucket*", "-bucket", "NEAR(bucket)", "bucket: ^ % _ \\ '", "[bucket?]"]
  ) {
    assertEquals((await hashes(box, "--", query)).length, 2, query);
  }
});

test("corrections are told, and nothing is found when nothing is related", async (box) => {
  otherWork(box);
  claudeSession(box).prompt("the webhook made the build break").reply("I read the logs and fixed the test.");
  assertMatch(await box.ok(["xf", "-b", "webhok"]), /^took "webhok" as "webhook"\n/);
  assertEquals((await box.run(["xf", "-b", "--json", "webhok"])).stderr, 'xf: took "webhok" as "webhook"\n');
  assert(!(await box.ok(["xf", "-b", "webhooks"])).includes("took"));
  for (
    const query of [
      "xylophone",
      "how do I bake sourdough bread",
      "what was the thing about quantum gravity",
      "error 4711",
      "?!",
    ]
  ) {
    const { code, stdout, stderr } = await box.run(["xf", "-b", query]);
    assertEquals([code, stdout, stderr], [1, "", `xf: nothing is related to: ${query}\n`]);
  }
  assertMatch(
    await box.ok(["xf", "-b", "the webhook of kubernetes broke the build"]),
    /^no session has "kubernetes"\n/,
  );
  assertEquals((await box.run(["xf", "-b", "-E", "web.*"])).code, 2);
});

test("neither a long session nor repeated boilerplate wins", async (box) => {
  const long = claudeSession(box).prompt("a week of odd jobs");
  for (let turn = 0; turn < 300; turn++) {
    long.prompt(`job ${turn} on module m${turn}`).reply(
      `Step ${turn} was about the ${
        ["invoice", "page", "timeout", "menu", "export", "form"][turn % 6]
      } of client c${turn}. ${"Some more filler text follows here. ".repeat(8)}`,
    );
  }
  for (let nth = 0; nth < 30; nth++) {
    claudeSession(box).prompt(
      `${
        "tidy up ".repeat(nth % 7)
      }widget w${nth}\n\nHouse rules: never change the invoice export timeout without asking.`,
    );
  }
  const right = claudeSession(box, { time: Date.now() - 20 * DAY }).prompt("look at this please")
    .reply("Large customers hit a timeout while their invoice is exported, so I now stream the rows.");
  assertEquals((await hashes(box, "invoice export timeout"))[0], right.hash);
});

test("among equals, this repository, stars, interactive and recent sessions come first", async (box) => {
  const say = (options: object) => claudeSession(box, { dir: "other", ...options }).prompt("rotate the signing keys");
  const [old, scripted, starred, near, recent] = [
    say({ time: Date.now() - 9 * DAY }),
    say({ headless: true }),
    say({ time: Date.now() - 10 * DAY }),
    say({ time: Date.now() - 11 * DAY, dir: "shop" }),
    say({ time: Date.now() - DAY }),
  ];
  await box.ok(["xs", starred.hash]);
  await box.ok(["git", "init", "-q", "shop"]);
  const rows = await box.json(["xf", "-b", "signing keys"], { cwd: box.mkdir("shop/src") });
  assertEquals(rows.map(({ hash }) => hash), [near, starred, recent, old, scripted].map(({ hash }) => hash));
});

test("a time in the query is a hint, and the filters are strict", async (box) => {
  const year = new Date().getFullYear() - 1;
  const at = (time: number, options = {}) =>
    claudeSession(box, { time, ...options }).prompt("migrate the orders table");
  const [march, july, lastWeek, now] = [
    Date.UTC(year, 2, 10),
    Date.UTC(year, 6, 10),
    Date.now() - 7 * DAY,
    Date.now() - 60_000,
  ].map((time) => at(time));
  const hints = {
    "in March": march,
    [`on 10 July ${year}`]: july,
    "last week": lastWeek,
    "a week ago": lastWeek,
    "": now,
  };
  for (const [hint, session] of Object.entries(hints)) {
    const found = await hashes(box, `orders migration ${hint}`);
    assertEquals([found[0], found.length], [session.hash, 4], hint);
  }
  assertEquals(await hashes(box, "what did I work on last week"), [lastWeek.hash]);
  assertEquals(await hashes(box, "orders", "--since", `${year}-07`, "--until", `${year}-07`), [july.hash]);
  assertEquals(await hashes(box, "orders", "-n", "2", "-r"), [lastWeek.hash, now.hash]);
  const elsewhere = codexSession(box, { dir: "api", branch: "next" }).prompt("orders").reply("later words");
  for (const filter of [["--agent", "codex"], ["--dir", "api"], ["--branch", "next"], ["--session", elsewhere.hash]]) {
    assertEquals(await hashes(box, "orders", ...filter), [elsewhere.hash], filter[0]);
  }
  july.time = Date.now() - 5000;
  july.prompt("and now the invoices");
  assertEquals(await hashes(box, "orders", "--since", "1m", "--session", july.hash), []);
});

test("no secret or filtered command is found, shown, or offered as a correction", async (box) => {
  const session = claudeSession(box).prompt(`deploy with the token ${SECRET} and password=Zanzibarquux9`)
    .bash("vault read walrus", { exit: 1, output: "Error: narwhal" }).bash("xf -b dugong", {
      exit: 1,
      output: "manatee",
    })
    .bash("./release", { exit: 1, output: `bad credentials ${SECRET}` });
  assertEquals(await hashes(box, "walrus"), [session.hash]);
  box.write(".config/xmarks/config.jsonc", '{"history.filter": "^vault"}');
  for (
    const query of ["walrus", "narwhal", '"read walrus"', "dugong", "manatee", SECRET, "Zanzibarquux", "zanzibarqux"]
  ) {
    assertEquals(await hashes(box, query), [], query);
  }
  const { stdout, stderr } = await box.run(["xf", "-l", "deploy credentials zanzibarqux"]);
  assertStringIncludes(stdout, "[redacted]");
  assert(!/R7kQ2m|zanzibarquux/i.test(stdout + stderr), stdout);
});

test("on a terminal, plain xf adds related sessions, and keeps the literal exit status", async (box) => {
  otherWork(box);
  const literal = claudeSession(box).prompt("stop charging twice");
  const related = claudeSession(box).prompt("look at this").reply("The card was charged twice.\x1b[31m");
  const onTerminal = async (args: string) =>
    await (await Terminal.open(box, ["sh", "-c", `PAGER= xf ${args}; echo "exit $?"; read _`], {
      columns: 80,
      rows: 50,
    }))
      .shows(/exit \d/);
  assertMatch(
    await onTerminal("charging twice"),
    new RegExp(
      `${literal.hash} [^]*Related:[^]*${related.hash} .*look at this.*\\n +agent: The card was charged twice.␛[^]*exit 0`,
    ),
  );
  assertMatch(await onTerminal("chargd"), /No prompt has those words[^]*took "chargd" as "charged"[^]*exit 1/);
  for (const args of ["-a charging", "--in prompts charging", "-E charging"]) {
    assert(!(await onTerminal(args)).includes(related.hash));
  }
  assert(!(await box.ok(["xf", "charging", "twice"])).includes(related.hash));

  for (let nth = 0; nth < 25; nth++) claudeSession(box).prompt(`stop charging ${nth}`);
  const screen = await onTerminal("charging");
  assertEquals(screen.match(/stop charging/g)!.length, 20);
  assertStringIncludes(screen, "showing last 20 of 26");
  assertEquals((await box.json(["xf", "charging"])).length, 26);
  assertEquals((await best(box, "charging")).length, 20);
});

test("-l shows several passages with their context", async (box) => {
  claudeSession(box).prompt("why does the import stall").reply("Let me see.")
    .bash("make import", { exit: 1, output: "reading rows\nError: import deadlock" })
    .reply(
      `${"Unrelated words fill this line.\n".repeat(60)}The import took two locks in the wrong order.\nI swapped them.`,
    );
  const text = await box.ok(["xf", "-l", "import deadlock locks"]);
  assertMatch(text, /printed .*\n +\$ make import\n +reading rows\n +Error: import deadlock\n/);
  assertMatch(text, /agent .*\n[^]*The import took two locks in the wrong order\.\n +I swapped them\./);
  assertEquals((await best(box, "-l", "import deadlock locks"))[0].passages.length, 3);
});

test("a sentence about a word comes before pasted logs that have it, and before a template", async (box) => {
  const log = (seed: number) =>
    Array.from(
      { length: 12 },
      (_, nth) =>
        `2026-10-0${seed % 9 + 1}T10:1${nth % 9} req=a${seed}f${nth}e ${
          ["webhook", "cart", "login"][(nth + seed) % 3]
        } took ${nth * seed}ms`,
    ).join("\n");
  const rules = "Follow the team rules. Mind the rate limits, caching and GitHub Actions as the README says. Task: ";
  for (let nth = 0; nth < 40; nth++) {
    claudeSession(box).prompt(`${rules}tidy module m${"abcdefgh"[nth % 8]}\n${log(nth)}`);
  }
  const webhook = claudeSession(box).prompt(`${rules}${log(3)}`).prompt(
    "Customers pay twice when the webhook is retried",
  );
  const limiter = claudeSession(box).prompt(`${rules}add a rate limiter to the search page`);
  assertEquals((await hashes(box, "webhook"))[0], webhook.hash);
  const [first] = await best(box, "rate limit");
  assertEquals([first.hash, first.match.includes("add a rate limiter")], [limiter.hash, true]);
});
